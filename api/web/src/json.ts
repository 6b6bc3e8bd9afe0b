/** A JSON object whose values are yet to be checked. */
export type Fields = { readonly [key: string]: unknown };

export const isObject = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** As in Go. Whatever walks a parsed value must do so without recursion. */
const MAX_DEPTH = 10_000;

/** The name under which {@link parseJson} keeps a key's second value. No entry has such a key. */
const repeated = (key: string): string => `${key} (repeated)`;

/**
 * Parses JSON, and keeps both values of a key that comes twice in one object. `JSON.parse` alone
 * drops the first, which is the one that a person sees, so an edited copy could pass for a true one.
 * `onRepeat` is told each key that the outermost object repeats.
 */
export function parseJson(text: string, onRepeat?: (key: string) => void): unknown {
  const value: unknown = JSON.parse(text);
  const open: Set<string>[] = [];
  let renamed = "";
  let copied = 0;
  let start = 0;
  let end = 0;
  for (let at = 0; at < text.length; at++) {
    const c = text[at];
    if (c === '"') {
      start = at;
      for (at++; text[at] !== '"'; at++) if (text[at] === "\\") at++;
      end = at + 1;
    } else if (c === ":") {
      const key: string = JSON.parse(text.slice(start, end));
      if (open.at(-1)?.has(key)) {
        renamed += text.slice(copied, start) + JSON.stringify(repeated(key));
        copied = end;
        if (open.length === 1) onRepeat?.(key);
      }
      open.at(-1)?.add(key);
    } else if (c === "{" || c === "[") {
      if (open.push(new Set()) > MAX_DEPTH) throw new SyntaxError(`it is nested more than ${MAX_DEPTH} deep`);
    } else if (c === "}" || c === "]") {
      open.pop();
    }
  }
  return copied === 0 ? value : JSON.parse(renamed + text.slice(copied));
}
