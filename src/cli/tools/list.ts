import type { Cli, Outcome } from '../command.ts';
import { withApp } from '../with-app.ts';
import { toolJson, toolTable } from './display.ts';

export function list(cli: Cli): Promise<Outcome> {
  return withApp(cli, {}, async (app) => {
    const tools = app.tools.all();
    return {
      json: tools.map((tool) => ({ ...toolJson(tool), parameters: tool.parameters })),
      text: toolTable(tools),
    };
  });
}
