// The binary, the profiles and the browsers that the tests use.

import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const repository = fileURLToPath(new URL("../..", import.meta.url));

export const binary = process.env.CALLDOT ?? join(repository, "target/release/calldot");
export const scratch = mkdtempSync(join(tmpdir(), "calldot-browser-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/** Names that would end a script, a CDATA section, a comment or an attribute if they were taken as markup. */
export const HOSTILE_NAMES = [
  "</script><script>alert(1)</script>",
  "]]><script>alert(2)</script>",
  "<!-- a -- b --> <!--<script>",
  `"'><img src=x onerror=alert(3)>`,
  "${alert(4)} {title} \\u0041 &amp",
  "__proto__",
];

/** A file under `testdata`. */
export const data = (path) => join(repository, "testdata", path);

let files = 0;

/** A path in the scratch folder that is not yet used. */
export const fresh = (extension) => join(scratch, `${files++}.${extension}`);

/** Writes a profile, and returns its path. */
export function profile(content, path = fresh("txt")) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

/** The first of some programs that is on the `PATH`. */
export function onPath(...names) {
  const folders = process.env.PATH.split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}
