import { table } from './columns.ts';
import { secretsIn } from '../core/secrets/names.ts';
import { mapTexts } from '../core/json.ts';
import { accessSync, constants } from 'node:fs';
import { join } from 'node:path';
import { openApp, type App } from '../app/app.ts';
import { listProjectAgents } from '../resolver/names/project-agents.ts';
import { readToolLibrary, TOOL_LIBRARY_NAME } from '../config/tool-library.ts';
import { formatPlace, isError } from '../core/diagnostic.ts';
import { MusterError, toMusterError } from '../core/errors.ts';
import { createRedactor } from '../core/secrets/redactor.ts';
import { plural } from '../core/text.ts';
import type { Workspace } from '../core/workspace.ts';
import { localStatus } from '../models/local/status.ts';
import { nearestPresent, statIfPresent } from '../system/files.ts';
import type { Cli, Outcome } from './command.ts';
import { asInvoked, styleFor } from './terminal.ts';

interface Finding {
  /** A `warning` limits what Muster can do, and an `error` stops it. */
  status: 'ok' | 'warning' | 'error';
  detail: string;
  hint?: string;
}

type Check = Finding & { name: string };

async function check(name: string, look: () => Finding | Promise<Finding>): Promise<Check> {
  try {
    return { name, ...(await look()) };
  } catch (thrown) {
    const { message, hint } = toMusterError(thrown);
    return { name, status: 'error', detail: message, hint };
  }
}

function nodeVersion(): Finding {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major > 20 || (major === 20 && minor >= 20)) return { status: 'ok', detail: process.version };
  return { status: 'error', detail: `${process.version} is too old`, hint: 'Install Node 20.20 or later.' };
}

function home(workspace: Workspace): Finding {
  const existing = nearestPresent(workspace.home);
  if (!statIfPresent(existing)?.isDirectory()) {
    return {
      status: 'error',
      detail: `${existing} is not a folder`,
      hint: 'Set MUSTER_HOME to a folder that you can write to.',
    };
  }
  accessSync(existing, constants.W_OK);
  return { status: 'ok', detail: workspace.home };
}

async function model(app: App, signal: AbortSignal): Promise<Finding> {
  const { name, why } = app.models.describeDefault();
  // Opening a remote model checks its settings and sends nothing; opening a local one may download it.
  if (!name.startsWith('local')) await app.models.open([], signal);
  return { status: 'ok', detail: `${name} (${why})` };
}

async function agents(app: App): Promise<Finding> {
  const all = listProjectAgents(app.workspace);
  const broken: string[] = [];
  for (const { name, path } of all) {
    const isSound = await app.check(path).then(
      ({ failure }) => !failure,
      () => false,
    );
    if (!isSound) broken.push(name);
  }
  const detail = `${plural(all.length, 'agent')} in ${app.workspace.project}`;
  if (broken.length === 0) return { status: 'ok', detail };
  return {
    status: 'warning',
    detail: `${detail}; cannot run: ${broken.join(', ')}`,
    hint: `See \`muster validate ${broken.join(' ')}\`.`,
  };
}

function tools({ project, home: folder }: Workspace): Finding {
  const libraries = [project, folder].map((place) => readToolLibrary(join(place, TOOL_LIBRARY_NAME)));
  const fault = libraries.flatMap(({ diagnostics }) => diagnostics).find(isError);
  if (fault) return { status: 'error', detail: `${formatPlace(fault)}: ${fault.message}`, hint: fault.hint };
  const entries = libraries.flatMap((library) => Object.values(library.tools));
  const flagged = entries.filter(({ status }) => status === 'needs_review').length;
  const detail = `${plural(entries.length, 'tool')} in libraries`;
  if (flagged === 0) return { status: 'ok', detail };
  return { status: 'warning', detail: `${detail}; ${flagged} to review`, hint: 'Run `muster tools review`.' };
}

function formatChecks(checks: Check[]): string {
  const style = styleFor(process.stdout);
  const marks = { ok: style.green('✓'), warning: style.yellow('!'), error: style.red('✗') };
  const rows = table(checks.map(({ name, detail }) => [name, detail.replaceAll('\n', ' ')])).split('\n');
  return checks
    .map(
      ({ status, hint }, index) => `${marks[status]} ${rows[index]}${hint ? `\n    ${asInvoked(hint)}` : ''}`,
    )
    .join('\n');
}

export async function doctor({ workspace, signal }: Cli): Promise<Outcome> {
  let app: App | undefined;
  const found = [
    await check('Node', nodeVersion),
    await check('Home', () => home(workspace)),
    await check('Settings', () => {
      app = openApp(workspace, { autoInstall: false });
      return { status: 'ok', detail: Object.keys(app.settings).join(', ') || 'none' };
    }),
    await check('Tools', () => tools(workspace)),
  ];
  if (app) {
    const opened = app;
    found.push(
      await check('Project', () => agents(opened)),
      await check('Model', () => model(opened, signal)),
    );
    await opened.close();
  }
  for (const { ok, ...local } of await localStatus(workspace))
    found.push({ ...local, status: ok ? 'ok' : 'warning' });

  const checks = mapTexts(found, createRedactor(secretsIn(workspace.env)));
  const errors = checks.filter(({ status }) => status === 'error');
  const failure = `${plural(errors.length, 'check')} failed: ${errors.map(({ name }) => name).join(', ')}.`;
  return {
    json: { ok: errors.length === 0, checks },
    text: formatChecks(checks),
    error:
      errors.length > 0 ? new MusterError('check_failed', failure, { hint: errors[0]?.hint }) : undefined,
  };
}
