/** A JSON object whose values are yet to be checked. */
export type Fields = { readonly [key: string]: unknown };

export const isObject = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const MAX_DEPTH = 100;

/**
 * Parses JSON, but throws a SyntaxError at a key that comes twice in one object. `JSON.parse` keeps
 * the last of them, while a reader of the file may see the first.
 */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  const open: Set<string>[] = [];
  let string = "";
  for (let at = 0; at < text.length; at++) {
    const c = text[at];
    if (c === '"') {
      const start = at;
      for (at++; text[at] !== '"'; at++) if (text[at] === "\\") at++;
      string = text.slice(start, at + 1);
    } else if (c === ":") {
      const key: string = string.includes("\\") ? JSON.parse(string) : string.slice(1, -1);
      if (open.at(-1)?.has(key)) throw new SyntaxError(`the key ${string.slice(0, 70)} comes twice`);
      open.at(-1)?.add(key);
    } else if (c === "{" || c === "[") {
      if (open.push(new Set()) > MAX_DEPTH) throw new SyntaxError(`it is nested more than ${MAX_DEPTH} deep`);
    } else if (c === "}" || c === "]") {
      open.pop();
    }
  }
  return value;
}
