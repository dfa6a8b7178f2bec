import { basename, relative } from "node:path";

/** One argument, as the user's shell must be given it. */
export function shellWord(text: string): string {
  if (/^[\w@%+=:,./-]+$/.test(text)) return text;
  return process.platform === "win32" ? `"${text}"` : `'${text.replaceAll("'", "'\\''")}'`;
}

/** The words that start Coldbyte again from here, going by how it was started. */
export function ownCommand(script = process.argv[1] ?? ""): string {
  if (basename(script) === "coldbyte") return script.includes("node_modules") ? "npx coldbyte" : "coldbyte";
  const near = relative("", script);
  return `node ${shellWord(near.startsWith("..") ? script : near)}`;
}
