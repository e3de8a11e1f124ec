// Replies for a scripted model. They prove the plumbing, and say nothing of how well a real model designs.

export const ROUTER_REQUEST =
  "Create a 'Support-Ticket-Router' agent. When a support ticket arrives by email, read its subject line. If the subject contains 'Billing', delegate to the Billing department. Otherwise delegate to General Support.";

/** Only the five fields of the analysis, in their plainest form. */
export const PLAIN_ROUTER = {
  agent_name: 'Support-Ticket-Router',
  agent_description: 'Routes support tickets by their subject line.',
  step_by_step_logic: [
    'Read the subject line.',
    "If it contains 'Billing', delegate to the Billing department.",
    'Otherwise delegate to General Support.',
  ],
  required_tools: ['read_email_subject'],
  required_sub_agents: ['Billing', { name: 'General Support', description: 'Everything else.' }],
};

export const TONE_REQUEST = 'Pass angry messages to Escalations, and calm ones to the Helpdesk.';

/** A router that no rule can settle, so its model decides. */
export const TONE_ROUTER = {
  agent_name: 'Tone Router',
  agent_description: 'Routes messages by their tone.',
  step_by_step_logic: ['Delegate an angry message to Escalations.', 'Delegate any other to the Helpdesk.'],
  required_tools: [],
  required_sub_agents: [
    { name: 'Escalations', description: 'Angry messages.', expected_behavior: 'Apologises first.' },
    { name: 'Helpdesk', description: 'Calm messages.', expected_behavior: 'Answers briefly.' },
  ],
  routes_only: true,
  cases: [
    { input: 'This is outrageous!', delegates_to: 'Escalations' },
    { input: 'A small question.', delegates_to: 'Helpdesk' },
  ],
};

export function single(fields: object = {}) {
  const draft = {
    agent_name: 'Note Taker',
    agent_description: 'Takes notes.',
    step_by_step_logic: ['Summarise the input.'],
    required_tools: [],
    required_sub_agents: [],
  };
  return { json: { ...draft, ...fields } };
}
