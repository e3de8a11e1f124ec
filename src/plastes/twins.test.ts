import { expect, test } from 'vitest';
import { findTwin } from './twins.ts';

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
])('%s (%s) has the twin %s', (name, description, twin) => {
  expect(findTwin({ name, description }, known)?.name).toBe(twin);
});
