import { readFileSync } from "node:fs";

/** Tests are bundled into one folder beside this one, so the path holds for both. */
export const testdata = (path: string): Buffer =>
  readFileSync(new URL(`../../../testdata/${path}`, import.meta.url));

export const conformance = (path: string): Buffer => testdata(`conformance/${path}`);

export interface Case {
  readonly name: string;
  readonly args: readonly string[];
  readonly exit: number;
  readonly want: { readonly fault?: readonly string[]; readonly [key: string]: unknown };
}

export const cases: readonly Case[] = JSON.parse(conformance("cases.json").toString());
