import { mkdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { addToRegistry } from '../../src/resolver/publish/write-registry.ts';
import { agentYaml, packageOf } from '../resolver/packages.ts';
import { withRegistry } from '../resolver/support.ts';
import { atEachWidth, HOSTILE } from './browser.ts';

atEachWidth((open) => {
  test('an install and an update show in another tab, and the update is the one that was shown', async () => {
    const box = await withRegistry();
    await box.release('ledger', '1.0.0', {
      'agent.yaml': agentYaml('ledger').replace('Helps.', `"${HOSTILE}"`),
    });
    const { page, button, field, link, region, sees, audit, another } = await open(box, '#/agents');
    const other = await another('#/agents?q=ledger');

    await field('Search agents').fill('ledger');
    await sees('No agent here matches');
    await page.reload();
    await button('Install ledger from team').click();
    await region('Ready to run').getByText(HOSTILE).waitFor();
    await sees(/^1 agent$/);
    await other.sees('Installed 1.0.0');

    await box.release('ledger', '1.1.0');
    await button('Check for updates').click();
    await sees('+instruction: Rules of 1.1.0.');
    await audit('update');
    await box.release('ledger', '1.2.0');
    await button('Update: ledger').click();
    await sees(/^updated$/);
    await other.sees('from team · 1.1.0');
    await link('ledger').click();
    await region('Files').getByText('Rules of 1.1.0.').waitFor();
    await button('Roll back').click();
    await region('Files').getByText('Rules of 1.0.0.').waitFor();
  });

  test('when both sides changed one key, only that is chosen', async () => {
    const box = await withRegistry();
    await box.release('ledger', '1.0.0');
    await box.install('ledger');
    box.edit(
      'ledger/agent.yaml',
      'name: ledger\n',
      '# Mine\nmodel: openai/mine\nname: ledger\ntools: [read_file]\n',
    );
    await box.release('ledger', '1.1.0', {
      'agent.yaml': agentYaml('ledger', '1.1.0', 'model: openai/theirs\n'),
    });
    const { button, sees, audit } = await open(box, '#/agents');
    await button('Check for updates').click();
    await sees('clashes with your edits');
    await sees(/yours \(model\).*openai\/mine.*openai\/theirs/s);
    await audit('clash');
    await button('Take theirs: ledger').click();
    await sees(/^updated$/);
    const merged = readFileSync(box.installed('ledger/agent.yaml'), 'utf8');
    for (const line of ['# Mine', 'model: openai/theirs', 'tools: [read_file]', 'Rules of 1.1.0.'])
      expect(merged).toContain(line);
  });

  test('a registry is added, and its namesake of an installed agent is asked about', async () => {
    const box = await withRegistry();
    await box.release('ledger', '1.0.0');
    await box.install('ledger');
    mkdirSync(box.path('../second'));
    await addToRegistry(box.path('../second'), packageOf('ledger', '3.0.0'), 'Helps.');
    const { page, button, field, sees, audit } = await open(box, '#/agents?q=ledger');
    const installed = () => readFileSync(box.installed('ledger/agent.yaml'), 'utf8');

    await page.getByText('Add a registry').click();
    await field('What to call it').fill('second');
    await field('Its address or folder').fill(box.path('../second'));
    await button('Add').click();
    await button('Install ledger from second').click();
    await sees("ledger is already installed from the registry 'team'. Replace it with this one?");
    await audit('namesake');
    await button('Keep that one').click();
    expect(installed()).toContain('1.0.0');
    await button('Install ledger from second').click();
    await button('Replace it').click();
    await sees('Installed 3.0.0');
    await button('Install ledger from team').waitFor();
    expect(installed()).toContain('3.0.0');
  });
});
