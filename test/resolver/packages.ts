// Shared with the benchmarks, so it does not import the test runner.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { hashPackage, type AgentPackage, type Files } from '../../src/resolver/packages/package.ts';

export function asFiles(texts: Record<string, string>): Files {
  return new Map(Object.entries(texts).map(([path, text]) => [path, { bytes: Buffer.from(text) }]));
}

export function agentYaml(name: string, version = '1.0.0', rest = ''): string {
  return `name: ${name}\nversion: ${version}\ndescription: Helps.\ninstruction: Rules of ${version}.\n${rest}`;
}

export function packageOf(name: string, version: string, texts: Record<string, string> = {}): AgentPackage {
  const files = asFiles({ 'agent.yaml': agentYaml(name, version), ...texts });
  return { name, version, main: 'agent.yaml', files, hash: hashPackage({ main: 'agent.yaml' }, files) };
}

/** The text of each file under a folder, without Muster's own. */
export function textsUnder(folder: string): Record<string, string> {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((path) => path.replaceAll('\\', '/'))
    .filter((path) => !path.startsWith('.muster') && statSync(join(folder, path)).isFile());
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), 'utf8')]));
}
