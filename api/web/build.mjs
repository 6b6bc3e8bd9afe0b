// Builds api/pages/static. The output depends only on the sources and package-lock.json,
// so anyone can build it again and compare.

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const read = (path) => readFileSync(here(path), "utf8");

function bundle(entry, options) {
  const { outputFiles } = buildSync({
    absWorkingDir: here("."),
    entryPoints: [`pages/${entry}`],
    bundle: true,
    write: false,
    format: "esm",
    target: "es2022",
    charset: "utf8",
    legalComments: "none",
    preserveSymlinks: true,
    ...options,
  });
  return outputFiles[0].text;
}

const licences = ["@noble/curves", "@noble/hashes"]
  .map((name) => {
    const { version } = JSON.parse(read(`node_modules/${name}/package.json`));
    return `The scripts include ${name} ${version}.\n\n${read(`node_modules/${name}/LICENSE`).trim()}\n`;
  })
  .join("\n");

/** One file that is not minified, so that it can be read. Its policy allows its own script and style alone. */
function offlineFile() {
  const parts = { licences };
  for (const [tag, entry] of Object.entries({ script: "offline.ts", style: "style/offline.css" })) {
    const source = `\n${bundle(entry, { format: "iife" })}`;
    parts[tag] = `<${tag}>${source}</${tag}>`;
    parts[`${tag}.hash`] = `sha256-${createHash("sha256").update(source).digest("base64")}`;
  }
  for (const [key, texts] of Object.entries(JSON.parse(read("../pages/text/offline.json")))) {
    parts[key] = Object.entries(texts)
      .map(
        ([code, text]) =>
          `<span lang="${code}">${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</span>`,
      )
      .join("");
  }
  return read("pages/verify.template").replace(/\{\{(.+?)\}\}/g, (_, key) => {
    if (!(key in parts))
      throw new Error(`pages/verify.template asks for ${key}, which is not in offline.json`);
    return parts[key];
  });
}

const served = { minify: true, lineLimit: 500 };
const credit = { js: "// Built from api/web in rollbook's source. Licences of its libraries: licences.txt" };

const files = {
  "game.js": bundle("game.ts", { ...served, banner: credit }),
  "dice.js": bundle("dice.ts", { ...served, banner: credit }),
  "style.css": bundle("style/site.css", served),
  "verify.html": offlineFile(),
  "icon.svg": read("pages/icon.svg"),
  "licences.txt": licences,
};
for (const [name, content] of Object.entries(files)) writeFileSync(here(`../pages/static/${name}`), content);
