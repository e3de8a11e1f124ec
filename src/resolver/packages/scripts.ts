// Which files stand behind a command. Publishing packs them, and consent is given to their content.
import { dirname, extname, relative, resolve } from 'node:path';
import type { McpServer } from '../../core/agent-config.ts';
import type { ToolDefinition } from '../../core/tool.ts';
import { isInside } from '../../system/files.ts';
import { isFile, isFolder } from '../folders.ts';
import { peek } from '../names/main-file.ts';
import { filesUnder, isLeftOut } from './package.ts';

const CODE = /\.([cm]?[jt]sx?|py|sh|bash|zsh|ps1|bat|cmd|rb|pl|php|lua|wasm|node|jar|exe)$/i;
/** Quoted text, `./path` in a shell script, and a Python import. */
const MENTION =
  /["'`]([^"'`\n]{1,200})["'`]|(?:^|\s)(\.{1,2}\/[\w./-]+)|^[ \t]*(?:from|import) +\.?([\w.]+)/gm;
const IMPLIED_ENDINGS = ['', '.js', '.cjs', '.mjs', '.ts', '.json', '/index.js'];

export function isCode(path: string): boolean {
  return CODE.test(path);
}

export function commandOfServer(
  server: McpServer | NonNullable<ToolDefinition['mcp']>,
): string[] | undefined {
  return 'command' in server ? [server.command, ...(server.args ?? [])] : undefined;
}

/** The command that a tool starts, or the module that it loads. */
export function commandOfTool({ command, module, mcp }: ToolDefinition): string[] | undefined {
  return command ?? (module ? [module] : mcp && commandOfServer(mcp));
}

function isRelative(word: string): boolean {
  return word !== '' && !/^([/\\~]|[a-z]:)/i.test(word);
}

function isHidden(path: string): boolean {
  return path.split(/[/\\]/).some((part) => part !== '.' && part !== '..' && isLeftOut(part));
}

function mentionedBy(script: string): string[] {
  const folder = dirname(script);
  const mentions = Array.from(peek(script).matchAll(MENTION)).flatMap(([, quoted, bare, module]) => {
    const stem = module?.replaceAll('.', '/');
    if (stem) return extname(script) === '.py' ? [`${stem}.py`, `${stem}/__init__.py`] : [];
    const text = quoted ?? bare ?? '';
    return text.startsWith('.') ? IMPLIED_ENDINGS.map((ending) => text + ending) : [text];
  });
  return mentions
    .filter((mention) => isRelative(mention) && !isHidden(mention))
    .map((mention) => resolve(folder, mention))
    .filter(isFile);
}

function namedBy(word: string, folder: string): string[] {
  const path = resolve(folder, word);
  // Another format's variable for the agent's folder is an absolute path by now.
  const isBelow = path !== folder && isInside(folder, path);
  if (!(isRelative(word) || isBelow) || isHidden(relative(folder, path))) return [];
  if (isFile(path)) return [path];
  // `.` and `docs` are places to work in, and `./data` is part of the agent.
  const isOwnFolder = isBelow && /[/\\]/.test(word) && isFolder(path);
  return isOwnFolder ? filesUnder(path).map((file) => resolve(path, file)) : [];
}

/** The files that a command's words name from a folder, and those that these scripts name in turn. */
export function filesBehind(command: string[], folder: string): string[] {
  const words = command.flatMap((word) => [word, ...word.split(/[\s=]+/)]);
  const files = new Set(words.flatMap((word) => namedBy(word, folder)));
  for (const file of files) {
    const isScript = isCode(file) || extname(file) === '';
    for (const mentioned of isScript ? mentionedBy(file) : []) files.add(mentioned);
  }
  return [...files];
}
