import { expect, test } from 'vitest';
import { libraryTool } from '../library/tool-index.ts';
import { createTwinFinder, findWished } from './twins.ts';

const findTwin = createTwinFinder([
  libraryTool('lookup_order', { description: 'Finds an order by its number.' }, ''),
  libraryTool('acme_ticket', { description: 'Create a ticket' }, ''),
  libraryTool('weigh', { description: 'Weighs.', mcp: { command: 'node', args: ['scale.js'] } }, ''),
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
  ['weigh', { description: 'Weighs.', mcp: { command: 'node', args: ['./scale.js'] } }, 'weigh'],
  ['cancel_order', { description: 'Cancels an order by its number.' }, undefined],
  ['list_orders', { description: 'Lists the orders of a customer.' }, undefined],
  ['globex_ticket', { description: 'Create a ticket' }, undefined],
  ['pet', { description: 'Shows a pet.', http: { url: 'https://b.test/pets/{id}' } }, undefined],
])('%s: %j', (name, definition, twin) => {
  expect(findTwin(name, definition)?.name).toBe(twin);
});

const known = Object.entries({
  lookup_order: 'Finds an order by its number.',
  post_slack_message: 'Posts a message to a Slack channel.',
  send_marketing_email: 'Sends a campaign to the whole mailing list.',
  Tracker_Bug__1_0__create_Bug: 'Create operation for a bug',
  crm_sync: 'Copies a customer record into the CRM.',
}).map(([name, description]) => ({ name, description, parameters: {}, readOnly: false, ready: true }));

test.each([
  ['lookupOrder', '', 'lookup_order'],
  ['get_order_by_number', '', 'lookup_order'],
  ['find_order', 'Retrieves an order.', 'lookup_order'],
  ['send_slack_message', '', 'post_slack_message'],
  ['create_tracker_bug', '', 'Tracker_Bug__1_0__create_Bug'],
  ['push_customer', 'Copies the customer record to the CRM', 'crm_sync'],
  ['delete_order', 'Finds an order by its number and deletes it.', undefined],
  ['refund_order', 'Looks up an order and refunds it.', undefined],
  ['list_orders', '', undefined],
  ['get_order', 'Gets an order from Shopify.', undefined],
  ['create_ledger_bug', 'Create operation for a bug', undefined],
  ['send_email', 'Sends an email.', undefined],
  ['post_teams_message', 'Posts a message to a channel.', undefined],
])('a wish for %s (%s) means %s', (name, description, twin) => {
  expect(findWished({ name, description }, known)?.name).toBe(twin);
});
