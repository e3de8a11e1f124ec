import { expect, test } from 'vitest';
import type { Analysis } from '../analysis.ts';
import { isPlace, lostTerms, unlistedDelegates } from './fidelity.ts';

const subAgent = (name: string) => ({ name, description: '', expected_behavior: '' });

function draft(steps: string[], subAgents: string[] = []): Analysis {
  return {
    agent_name: 'sorter',
    agent_description: 'Sorts.',
    step_by_step_logic: steps,
    required_tools: [],
    required_sub_agents: subAgents.map(subAgent),
    shape: 'single',
    routes_only: false,
    assumptions: [],
    cases: [],
  };
}

test.each([
  [`If it says 'late fee' or “URGENT”, stop.`, ['late fee', 'URGENT']],
  ['Mail ops@example.org and post in #night-shift.', ['ops@example.org', '#night-shift']],
  ['Pass it to Field Service.', ['Field Service']],
  ["It's the customers' mail, so don't wait. Be quick.", []],
])('the terms that %s must keep', (request, terms) => {
  expect(lostTerms(request, draft(['Do it.']))).toEqual(terms);
});

test('a name counts as kept in any spelling', () => {
  expect(lostTerms('Pass it to the Field Service Team.', draft([], ['field_service_agent']))).toEqual([]);
});

test.each([
  ['Post it to #sales.', 'sales-agent', true],
  ['Add it to the "Orders" sheet.', 'Orders', true],
  ['Log it.', 'Orders spreadsheet', true],
  ['Hand it to Sales, and post it to #sales.', 'Sales', false],
  ['Hand it to Channel Partners.', 'Channel Partners', false],
])('in "%s", whether %s is a place', (request, name, expected) => {
  expect(isPlace(request, subAgent(name))).toBe(expected);
});

test('a step may delegate only to a listed sub-agent', () => {
  const steps = ['Delegate it to the Legal Department.', 'Otherwise delegate to Reception.'];
  expect(unlistedDelegates(draft(steps, ['legal_agent']))).toEqual(['Reception']);
});
