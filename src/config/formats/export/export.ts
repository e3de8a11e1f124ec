import type { Plan } from '../../../core/plan.ts';
import { adk } from './adk.ts';
import { cagent } from './cagent.ts';
import { claude } from './claude.ts';
import { dexto } from './dexto.ts';
import { assembleTeam } from './team.ts';

const TARGETS = { adk, cagent, claude, dexto };

export type ExportFormat = keyof typeof TARGETS;

export interface Exported {
  /** Text by file name. The first is the entry. */
  files: Map<string, string>;
  /** Each thing that the format cannot hold, or holds only in a weaker form. */
  lost: string[];
}

export function exportPlan(plan: Plan, format: ExportFormat): Exported {
  const lost = new Set<string>();
  const files = TARGETS[format].write(assembleTeam(plan, TARGETS[format], lost));
  return { files, lost: [...lost] };
}
