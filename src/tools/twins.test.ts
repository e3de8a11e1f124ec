import { expect, test } from 'vitest';
import { libraryTool } from './catalog.ts';
import { createTwinFinder } from './twins.ts';

const findTwin = createTwinFinder([
  libraryTool('lookup_order', { description: 'Finds an order by its number.' }, ''),
  libraryTool('acme_ticket', { description: 'Create a ticket' }, ''),
  libraryTool('pet', { description: 'Shows a pet.', http: { url: 'https://a.test/pets/{id}' } }, ''),
]);

test.each([
  ['getOrder', { description: 'Get an order by number' }, 'lookup_order'],
  ['order_finder', { description: 'Finds an order by its number.' }, 'lookup_order'],
  ['fetch-order', { description: 'Fetches one order by its number.' }, 'lookup_order'],
  [
    'animal',
    { description: 'Other words.', http: { method: 'get', url: '${URL:-https://a.test}/pets/{petId}' } },
    'pet',
  ],
  ['cancel_order', { description: 'Cancels an order by its number.' }, undefined],
  ['list_orders', { description: 'Lists the orders of a customer.' }, undefined],
  ['globex_ticket', { description: 'Create a ticket' }, undefined],
  ['pet', { description: 'Shows a pet.', http: { url: 'https://b.test/pets/{id}' } }, undefined],
])('%s: %j', (name, definition, twin) => {
  expect(findTwin(name, definition)?.name).toBe(twin);
});
