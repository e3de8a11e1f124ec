import type { Pattern } from './pattern.ts';

/** A phrase is a destination when its looks and its best cue, less any signs of a topic, add up to this. */
export const ENOUGH = 3;

/** What each place in a sentence says for the phrase in it. Capitals, or a word such as `team`, add 2. */
export const DESTINATION_CUES: { weight: number; handsOver?: true; patterns: Pattern[] }[] = [
  {
    // Work is handed over, whatever the name looks like.
    weight: 5,
    handsOver: true,
    patterns: [
      'SEND PRONOUN/MESSAGE? FUNCTION? to DET? _', // refunds go to billing
      'HANDLE with/after/up? by DET? _', // refunds are dealt with by billing
      'belong/belongs/sit/sits/stay/stays/land/lands/dealt/handled with? with/in DET? _',
      '^/BREAK/JOIN/DIVIDER DET? _ MODAL? handles/handle/deals/deal/owns/covers/looks/answers/does', // billing handles refunds
      'bring/brings/loop/loops/call/calls in DET? _',
      'responsibility/job/remit/matter of/for DET? _ BREAK/JOIN',
    ],
  },
  {
    weight: 3,
    handsOver: true,
    patterns: [
      'SEND … to either? DET? _ BREAK/JOIN/IF/otherwise', // send anything about refunds to billing
      '^/BREAK/JOIN/DIVIDER DET? _ MODAL? gets/get/takes/take/receives/receive',
      '^/BREAK/JOIN the _ MODAL HANDLE',
    ],
  },
  {
    // Enough for a name in lower case, in a request that writes its names so.
    weight: 3,
    patterns: [
      'to DET? _ BREAK/JOIN/IF', // …, bugs to engineering
      'OPEN by DET? _ BREAK/JOIN',
      'otherwise/else BREAK/DIVIDER/BE? DET? _ BREAK',
      'IF … ,/then/its DET? _ ./;/$', // if it is about pay, payroll
      '^/BREAK/JOIN/between/DIVIDER/BE DET? _ (', // billing (refunds, invoices)
      'one/BE/its for DET? _ BREAK/JOIN',
      'want/like/need/BREAK/JOIN the _ to HANDLE',
      'MODAL SEND/HANDLE … at/from/in DET? _ BREAK', // should end up at the Ticket Office
      ',/DIVIDER the _ for',
      "that/it 's/is for? DET? _ BREAK",
      'thats/its for? DET? _ BREAK',
    ],
  },
  {
    weight: 2,
    handsOver: true,
    patterns: [
      'SEND … to/with either? DET? _',
      '_ MODAL/BE? to? HANDLE', // Billing should see refunds
      'give/send/let/have/ask/tell/notify/alert/use/reach/reaches/involve DET? _',
    ],
  },
  {
    // Enough for a sentence's first word, whose capital says little and adds 1.
    weight: 2,
    patterns: [
      '^/BREAK/JOIN/DIVIDER DET? _ for/if/when', // Billing for refunds
      '_ , who/which/ADVERB/please',
      '^ _ , for/if/when',
      '_ BE for/who/where/in',
      '^ then? DET? _ ./$', // Refunds? Billing.
    ],
  },
  {
    // Enough for a name: it stands alone, and does not describe the next word.
    weight: 1,
    patterns: [
      "_ BREAK/JOIN/IF/FUNCTION/'s/'/BE/MODAL/VERB/PRONOUN/DET/ADVERB/DIVIDER/ARROW",
      'to/by/the/ARROW _',
    ],
  },
];

/** Places that hold a topic, a literal or the agent itself. Each takes its weight away. */
export const TOPIC_CUES: { weight: number; patterns: Pattern[] }[] = [
  {
    // It is itself sent somewhere.
    weight: 5,
    patterns: [
      '_ MODAL? BE/get/gets/need/needs to? be? SEND/HANDLE with/after? to/by/in',
      '^/BREAK/JOIN/OPEN/about/from DET? _ MODAL? go/goes/belong/belongs/means',
      '^/BREAK/JOIN/SEND DET? _ to DET? CAPITAL',
      '^/BREAK/JOIN _ BE for DET? CAPITAL',
      'about/regarding DET? _',
      '_ HANDLE/SEND MODAL/is/are/go/goes', // its last word only looks like a verb: `road work goes…`
    ],
  },
  {
    // `to` begins a verb, or the phrase is one.
    weight: 3,
    patterns: [
      'want/wants/wanting/need/needs/like/how/trying/looking/able/have/has/related/relates/due/asking/wish/going/agent/bot to _',
      'due/further/according/prior/related/relating/thanks to DET _',
    ],
  },
  {
    // It says where, whose or which.
    weight: 2,
    patterns: [
      'in/on/at/from/of/as/called/named/into DET? _',
      '_ OPEN? MESSAGE',
      '_ and/or/, CAPITAL MESSAGE',
      '_ in DET? HEADING/it',
      '^ a/an _ that/which/with/for/BE',
      'create/make/build/want/need me? a/an _ that/which/who/to/for',
      'for/in/excuse/pardon my OPEN? _',
      'as/like CAPITAL , CAPITAL? ,? or/and? _',
      'dear/regards/thanks/cheers/hi/hello ,? _',
      'i/we BE/run/manage/own DET? _',
      'my/our OPEN _',
    ],
  },
];
