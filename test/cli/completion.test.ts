import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI } from '../support/cli.ts';
import { sandbox } from '../support/sandbox.ts';

const PROJECT = {
  'agents/triage.yaml': 'not: [even yaml',
  'agents/$(touch pwned).yaml': '',
  '.claude/agents/t.md': '---\nname: tester\n---\n',
  'notes.txt': '',
  'normal/file': '',
};

describe('what is offered', () => {
  async function offered(line: string, box = sandbox(PROJECT)): Promise<string> {
    const { stdout } = await box.muster(['__complete'], { env: { MUSTER_LINE: line } });
    return stdout.replace(/\t.*/g, '').trim().split('\n').join(' ');
  }

  test.each([
    ['muster ru', 'none run runs'],
    ['X=1 muster --json tools ', 'none list search add review help'],
    ['muster help va', 'none validate'],
    ['muster run --no-', 'none --no-history --no-mcp --no-auto-install'],
    ['muster run --auto', 'none'],
    ['muster runs --li', 'none --limit'],
    ['muster export x --to ', 'none adk cagent claude dexto'],
    ['muster update-agent --on-conflict=t', 'none theirs'],
    ['muster completion f', 'none fish'],
    ['muster run -m "a b" t', 'none triage tester talk2pdf-agent triage-agent'],
    ['muster validate x "tri', 'none triage triage-agent'],
    ['muster -a tes', 'none tester'],
    ['muster -a tester tes', 'none'],
    ['muster run ./', 'files'],
    ['muster run $', 'files'],
    ['muster run tester -- --', 'none'],
    ['muster batch tester ', 'files'],
    ['muster publish tester --to ', 'folders'],
  ])('%j', async (line, expected) => {
    expect(await offered(line)).toBe(expected);
  });

  test('installed agents and registries, whatever else is damaged', async () => {
    const box = sandbox({ 'zebra.yaml': 'name: zebra\nversion: 1.0.0\ninstruction: Hi' });
    await box.muster(['publish', 'zebra.yaml', '--to', 'shelf']);
    await box.muster(['registry', 'add', 'team', 'shelf']);
    await box.muster(['install', 'zebra']);
    box.write({ 'muster.lock': '<<<<<<< ours' });
    expect(await offered('muster uninstall z', box)).toBe('none zebra');
    expect(await offered('muster search --registry ', box)).toBe('none team');
  });

  test('a bundled agent, without installing it', async () => {
    const box = sandbox();
    expect(await offered('muster run inc', box)).toBe('none incident-agent');
    expect(existsSync(box.home)).toBe(false);
  });
});

/** Types `$LINE` and Tab at a shell in a terminal, then runs what results with `echo` before it. */
const atTerminal = (shell: string, setUp: string): string[] => [
  'zsh',
  '-fc',
  `zmodload zsh/zpty
   zpty shell ${shell}
   zpty -w shell '${setUp}; source <(muster completion ${shell.split(' ')[0]}); echo REA""DY'
   zpty -r shell seen '*READY*'
   zpty -w shell "$LINE"$'\\t\\C-aecho BEG""IN \\C-e E""ND'
   zpty -r shell seen '*BEGIN*END*'
   zpty -d shell
   words=(\${=\${seen##*BEGIN}%END*})
   print -r -- $words[-1]`,
];

/** Each prints the word that the end of `$LINE` is completed to. */
const SHELLS = {
  bash: atTerminal('bash --norc', 'unset HISTFILE'),
  zsh: atTerminal('zsh -f', 'bindkey -e'),
  fish: ['fish', '--no-config', '-c', 'muster completion fish | source; complete -C "$LINE" | cut -f1'],
  pwsh: [
    'pwsh',
    '-NoProfile',
    '-Command',
    `muster completion powershell | Out-String | Invoke-Expression
     (TabExpansion2 $env:LINE $env:LINE.Length).CompletionMatches.CompletionText`,
  ],
};

const isMissing = (program: string) => spawnSync(program, ['--version']).status !== 0;

describe.each(Object.entries(SHELLS))('in %s', (shell, [program, ...args]) => {
  test.skipIf(process.platform === 'win32' || [shell, program].some(isMissing)).each([
    ['muster runs resu', /^resume$/],
    ['muster run tester --qui', /^--quiet$/],
    ['muster export tester --to=ca', /^--to=cagent$/],
    ['muster run tes', /^tester$/],
    ['muster run tester -f not', /^(\.\/)?notes\.txt$/],
    ['muster publish tester --to nor', /^(\.\/)?normal\/?$/],
  ])('%s', (LINE, expected) => {
    const box = sandbox({ ...PROJECT, 'bin/muster': `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"` });
    chmodSync(box.path('bin/muster'), 0o755);
    const PATH = `${box.path('bin')}${delimiter}${process.env.PATH}`;
    const env = { ...process.env, ...box.env, HOME: box.dir, TERM: 'xterm', PATH, LINE };
    const { stdout } = spawnSync(program, args, { cwd: box.dir, env, encoding: 'utf8', timeout: 20_000 });
    expect(stdout.trim()).toMatch(expected);
  });
});
