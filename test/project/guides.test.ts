// Runs each guide from its Markdown. The scripted model repeats the words that the guide quotes from a real one.
import { eventually } from '../unattended/support.ts';
import { DOVECOT, freePort, MAIL_PASSWORD, startDovecot } from '../unattended/dovecot.ts';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { packageRoot } from '../../src/system/package.ts';
import { answering } from '../plastes/answers.ts';
import { sandbox, type Sandbox } from '../support/sandbox.ts';
import { followGuide } from './follow-guide.ts';

const root = packageRoot();
const folder = join(root, 'docs', 'guides');

function review({ system }) {
  const finding = { confidence: 1, signals: ['sig_003'], subject: 'users.js:2', quote: "name = '${name}'" };
  const approval = {
    label: 'Query string with interpolated string',
    description: 'It is not strictly necessary. The current implementation is clear and functional.',
    severity: 'low',
  };
  const alarm = { label: 'Unescaped string in query', description: 'It allows injection.', severity: 'high' };
  return { json: { findings: [{ ...finding, ...(system.includes('next maintainer') ? approval : alarm) }] } };
}

const GUIDES: Record<string, (box: Sandbox, guide: string) => Promise<unknown>> = {
  async 'route-an-inbox.md'(box, guide) {
    await box.model(
      answering({ MESSAGES: 'Billing: Refund requested for order 12345' }, ({ body, last }) => {
        const [order, amount = 1] = last.match(/\d+/g) ?? [];
        return body.messages.at(-1).role === 'tool'
          ? last
          : { calls: [['refund_order', { order, amount: Number(amount) }]] };
      }),
    );
    if (!DOVECOT) return followGuide(box, guide.split('## Connect the mailbox')[0]);
    const mail = await startDovecot();
    onTestFinished(() => mail.close());
    Object.assign(box.env, {
      MAIL_HOST: `localhost:${mail.port}`,
      MAIL_USER: 'support',
      MAIL_PASSWORD,
      NODE_EXTRA_CA_CERTS: mail.ca,
    });
    const onAFreePort = guide.replace('triggers.yaml &', 'triggers.yaml --port 0 &').replace(':7411', ':…');
    return followGuide(box, onAFreePort, async (command) => {
      if (!command.endsWith('&')) return;
      for (const [index, [, subject, text]] of [
        ...guide.matchAll(/^\| (Refund .*) \| (.*) \|$/gm),
      ].entries()) {
        await mail.append([`Subject: ${subject}\r\n\r\n${text}\r\n`]);
        await eventually(() => expect(box.read('results.jsonl').match(/\n/g)).toHaveLength(index + 1));
      }
    });
  },

  async 'give-an-agent-your-api.md'(box, guide) {
    const model = await box.model([{ calls: [['cancel_order', { id: '1042' }]] }, 'It is cancelled.']);
    await followGuide(box, guide.replaceAll('8787', String(await freePort())));
    expect(JSON.stringify(model.requests)).not.toContain(box.env.OPENAPI_SHOP_TOKEN);
  },

  async 'review-changes-in-ci.md'(box, guide) {
    await box.model(review);
    const commands = await followGuide(box, guide);

    const { steps } = parse(box.read('.github/workflows/review.yml')).jobs.review;
    for (const { run } of steps.filter(({ run }) => run && run !== 'npm ci'))
      expect(commands).toContain(run.replace('npx --no-install ', ''));
    expect(box.read(steps.at(-1).with.sarif_file)).toContain('users.js');
    const actionlint = process.env.MUSTER_TEST_ACTIONLINT;
    if (actionlint) execFileSync(actionlint, ['.github/workflows/review.yml'], { cwd: box.dir });

    // The table of exit codes: a job with no key, and an empty diff.
    const env = { MUSTER_MODEL: steps.find((step) => step.env).env.MUSTER_MODEL };
    expect((await box.muster(['run', 'review-agent', '-f', 'users.js'], { env })).code).toBe(1);
    expect((await box.muster(['run', 'review-agent'], { input: '' })).code).toBe(2);
  },

  async 'find-an-incidents-cause.md'(box, guide) {
    cpSync(join(root, 'examples'), box.path('examples'), { recursive: true });
    // test/incident/live.test.ts follows the rest.
    await followGuide(box, guide.split('## Fetch from Prometheus')[0]);
    expect(box.read('report.html')).toContain('9f2c41d');
  },

  'share-agents-with-a-team.md': followGuide,

  async 'use-muster-from-typescript.md'(box, guide) {
    mkdirSync(box.path('node_modules'));
    symlinkSync(root, box.path('node_modules/muster-agents'), 'junction');
    await box.model([
      { calls: [['write_file', { path: 'notes.txt', content: 'Ship on Friday' }]] },
      'The file notes.txt has been successfully updated with the content "Ship on Friday".',
    ]);
    await followGuide(box, guide);
  },
};

test.each(readdirSync(folder))('%s works as written', async (name) => {
  expect(Object.keys(GUIDES)).toContain(name);
  await GUIDES[name](sandbox(), readFileSync(join(folder, name), 'utf8').replaceAll('\r\n', '\n'));
});

test.each([
  ['output that is not printed', '```console\n$ muster tools review\nOne tool needs review.\n```', 'not in'],
  ['an exit code that is not shown', '```console\n$ muster which nobody\n```', 'exit code'],
  ['a block that is not run', '```sh\nmuster list\n```', 'nothing checks'],
])('a guide fails on %s', async (_, guide, message) => {
  await expect(followGuide(sandbox(), guide)).rejects.toThrow(message);
});
