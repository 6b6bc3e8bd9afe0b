// Whose signatures a verifier asks for: c2sp.org/tlog-policy.

import { decodeText, hex, utf16Of } from "./bytes.js";
import { Unreadable } from "./fault.js";
import { type Checkpoint, cosignedAt, type KEY_TYPE, type NoteKey, parseKey } from "./note.js";

const NONE = "none";
const MAX_SIZE = 1 << 20;
const MAX_DEFINITIONS = 1024;

/** A witness, or a group that needs some of the names defined before it. */
type Member = { readonly key: NoteKey } | { readonly needs: number; readonly of: readonly string[] };

export interface Policy {
  readonly logs: readonly NoteKey[];
  /** Witnesses and groups by name, in the order of their definitions. */
  readonly members: ReadonlyMap<string, Member>;
  /** The name of a member, or "none". */
  readonly quorum: string;
}

/** Reads the lines of a policy in order. Each method throws a SyntaxError at a line that is not valid. */
class Reader {
  readonly logs: NoteKey[] = [];
  readonly members = new Map<string, Member>();
  quorum: string | undefined;
  readonly #keys = new Set<string>();
  readonly #grouped = new Set<string>();

  async line([keyword, first, ...rest]: string[]): Promise<void> {
    if (this.logs.length + this.members.size > MAX_DEFINITIONS) {
      throw new SyntaxError(`more than ${MAX_DEFINITIONS} logs, witnesses and groups`);
    }
    const [second, ...others] = rest;
    if (keyword === "log" && first && rest.length <= 1) {
      this.logs.push(await this.#key(first, "log"));
    } else if (keyword === "witness" && first && second && others.length <= 1) {
      this.#define(first, { key: await this.#key(second, "witness") });
    } else if (keyword === "group" && first && second && others.length > 0) {
      this.#define(first, this.#group(second, others));
    } else if (keyword === "quorum" && first && !second) {
      if (this.quorum !== undefined) throw new SyntaxError("a second quorum");
      this.quorum = first === NONE ? NONE : this.#defined(first);
    } else {
      throw new SyntaxError(
        "expected log KEY [URL], witness NAME KEY [URL], group NAME K MEMBER… or quorum NAME",
      );
    }
  }

  async #key(vkey: string, role: keyof typeof KEY_TYPE): Promise<NoteKey> {
    const key = await parseKey(vkey, role);
    if (key === undefined) throw new SyntaxError(`this is not the Ed25519 verifier key of a ${role}`);
    const name = `${role} ${hex(key.key)}`;
    if (this.#keys.has(name)) throw new SyntaxError(`another ${role} has the same key`);
    this.#keys.add(name);
    return key;
  }

  #group(threshold: string, of: string[]): Member {
    const counted = /^\d+$/.test(threshold) ? Number(threshold) : 0;
    const needs = threshold === "any" ? 1 : threshold === "all" ? of.length : counted;
    if (needs < 1 || needs > of.length) throw new SyntaxError(`a group needs any, all, or 1 to ${of.length}`);
    for (const name of of) {
      if (this.#grouped.has(this.#defined(name))) throw new SyntaxError(`${name} is in a group already`);
      this.#grouped.add(name);
    }
    return { needs, of };
  }

  #define(name: string, member: Member): void {
    if (name === NONE || this.members.has(name)) throw new SyntaxError(`the name ${name} is taken`);
    this.members.set(name, member);
  }

  #defined(name: string): string {
    if (!this.members.has(name)) throw new SyntaxError(`no earlier line defines ${name}`);
    return name;
  }
}

/**
 * Names are opaque bytes, and decoding would make one name of all that are not UTF-8. So in such a word
 * each byte past ASCII becomes a lone surrogate, which no UTF-8 decodes to.
 */
function decodePolicy(file: Uint8Array): string {
  if (utf16Of(file)) return decodeText(file);
  const strict = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  const bytes = Array.from(file, (byte) => String.fromCharCode(byte)).join("");
  return bytes.replace(/^\xef\xbb\xbf/, "").replace(/[!-\xff]+/g, (word) => {
    try {
      return strict.decode(Uint8Array.from(word, (c) => c.charCodeAt(0)));
    } catch {
      return word.replace(/[\x80-\xff]/g, (c) => String.fromCharCode(0xdc00 + c.charCodeAt(0)));
    }
  });
}

/** Whether decoding has put U+FFFD for bytes of a name in a line. A URL or a comment may lose them. */
const hasLostName = ([keyword, ...rest]: string[]): boolean =>
  keyword !== "log" &&
  rest.slice(0, keyword === "witness" ? 1 : undefined).some((name) => name.includes("\uFFFD"));

/**
 * Reads a policy, as any editor saves it, from its text or from the bytes of its file.
 * Throws {@link Unreadable} if it is not valid.
 */
export async function parsePolicy(file: string | Uint8Array): Promise<Policy> {
  if (file.length > MAX_SIZE) throw new Unreadable("policy", `it has over ${MAX_SIZE >> 20} MiB`);
  const text = typeof file === "string" ? file.replace(/^\uFEFF/, "") : decodePolicy(file);
  const reader = new Reader();
  for (const [at, line] of text.split(/\r?\n/).entries()) {
    const words = line.split(/[ \t]+/).filter(Boolean);
    try {
      if ([...line].some((c) => (c < " " && c !== "\t") || c === "\x7f"))
        throw new SyntaxError("a control character");
      if (words[0] === undefined || words[0].startsWith("#")) continue;
      if (typeof file === "string" && hasLostName(words))
        throw new SyntaxError("a name is not UTF-8, and lost bytes as text; save the policy as UTF-8");
      await reader.line(words);
    } catch (error) {
      throw error instanceof SyntaxError
        ? new Unreadable("policy", `line ${at + 1}: ${error.message}`)
        : error;
    }
  }
  const { logs, members, quorum } = reader;
  if (quorum === undefined)
    throw new Unreadable("policy", "it has no quorum line; write quorum none for no witnesses");
  return { logs, members, quorum };
}

/** Whether a policy asks for any cosignature. One that does not can prove nothing about time. */
export const asksForWitnesses = (policy: Policy | undefined): policy is Policy =>
  policy !== undefined && policy.quorum !== NONE;

/** The Unix second by which a checkpoint's cosignatures met the quorum, or Infinity if they do not. */
export async function quorumTime(policy: Policy, checkpoint: Checkpoint): Promise<number> {
  const times = new Map<string, number>();
  const timeOf = (name: string) => times.get(name) ?? Infinity;
  for (const [name, member] of policy.members) {
    const time =
      "key" in member
        ? await cosignedAt(checkpoint, member.key)
        : member.of.map(timeOf).sort((a, b) => a - b)[member.needs - 1];
    times.set(name, time ?? Infinity);
  }
  return timeOf(policy.quorum);
}
