// A model that cannot call tools does not say so: it invents their results. So each is tried once, before it
// is first given any.
import { existsSync, readFileSync } from 'node:fs';
import { MusterError } from '../../../core/errors.ts';
import { isObject, tryParseJson } from '../../../core/json.ts';
import type { ModelReply, ModelRequest } from '../../../core/model.ts';
import { clip, oneLine } from '../../../core/text.ts';
import type { Reporter } from '../../../core/workspace.ts';
import { writeFileAtomic } from '../../../system/files.ts';
import type { Driver } from './driver.ts';

const FORMAT = 1;
const PARCEL = 'KX-4071';
const TRIAL: ModelRequest = {
  system: '',
  messages: [{ role: 'user', text: `Where is parcel ${PARCEL} now?` }],
  tools: [
    {
      name: 'track_parcel',
      description: 'Finds where a parcel is now.',
      parameters: { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] },
      readOnly: true,
    },
  ],
  answerTokens: 96,
};

export interface ToolCheck {
  name: string;
  driver: Pick<Driver, 'format' | 'rendersTools'>;
  /** Where the result is remembered. */
  file: string;
  reporter: Reporter;
  ask: (request: ModelRequest) => Promise<ModelReply>;
}

/** What is wrong, or `''` when nothing is. */
async function findFault({ name, driver, reporter, ask }: ToolCheck): Promise<string> {
  if (!driver.rendersTools)
    return `its chat format (${driver.format}) has no form for them that Muster knows`;
  reporter.note(`Checking that ${name} can call a tool, once.`);
  const { text, toolCalls } = (await ask(TRIAL)).message;
  if (toolCalls.some((call) => call.name === 'track_parcel' && call.arguments.includes(PARCEL))) return '';
  const wrote = toolCalls.map((call) => `${call.name} ${call.arguments}`).join(' ') || text;
  return `asked for one simple call in its format (${driver.format}), it wrote "${clip(oneLine(wrote), 80)}"`;
}

function rememberedFault(file: string): string | undefined {
  const record = existsSync(file) ? tryParseJson(readFileSync(file, 'utf8')) : undefined;
  return isObject(record) && record.format === FORMAT && typeof record.fault === 'string'
    ? record.fault
    : undefined;
}

export async function requireToolCalls(check: ToolCheck): Promise<void> {
  let fault = rememberedFault(check.file);
  if (fault === undefined) {
    fault = await findFault(check);
    // A home that cannot be written only costs the same check next time.
    await writeFileAtomic(check.file, JSON.stringify({ format: FORMAT, fault })).catch(() => {});
  }
  if (fault === '') return;
  throw new MusterError('model_incapable', `${check.name} cannot be given tools: ${fault}.`, {
    remedy: { action: 'capable_model', note: `To check this one again, delete ${check.file}.` },
  });
}
