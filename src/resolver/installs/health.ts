import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText, looksBinary } from '../../system/text-file.ts';
import { isFile } from '../folders.ts';
import { mainFileOf } from '../names/main-file.ts';
import { hasDamagedRecord, RECORD, type Install } from './installed.ts';

/** An agent of any format has such a key, even with a slip in it. A slip is for the parser, which can give its line. */
const DEFINING_KEY = /(instr|prompt|agent|member|step|llm)\w{0,20}["']?[ \t]*:/i;

export function mainOf({ folder, record }: Install): string {
  return (record ? join(folder, record.main) : mainFileOf(folder)) ?? join(folder, 'agent.yaml');
}

/** Damage that shows without a parser. */
export function damageOf(install: Install): string | undefined {
  if (hasDamagedRecord(install)) return `${join(install.folder, RECORD)} cannot be read.`;
  const main = mainOf(install);
  if (!isFile(main)) return `${main} is missing.`;
  const bytes = readFileSync(main);
  const expected = /\.md$/i.test(main) ? /\S/ : DEFINING_KEY;
  return looksBinary(bytes) || !expected.test(decodeText(bytes)) ? `${main} holds no agent.` : undefined;
}
