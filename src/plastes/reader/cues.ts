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
      'belong/belongs/sit/sits/stay/stays/land/lands with/in DET? _',

      '^/BREAK/JOIN/DIVIDER DET? _ MODAL? handles/handle/deals/deal/owns/covers', // billing handles refunds
      '_ MODAL? takes/take/looks/look care/after',
      '_ BE responsible',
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
      '^/BREAK/JOIN/DIVIDER DET? _ does/answers',
      'one/BE/its for DET? _ BREAK/JOIN',
      'one for/of _',
      'MODAL SEND/HANDLE … at/from/in DET? _ BREAK', // should end up at the Ticket Office
      ',/DIVIDER the _ for',
      "that/it 's/is for? DET? _ BREAK",
      'thats for? DET? _ BREAK',
    ],
  },
  {
    weight: 2,
    handsOver: true,
    patterns: [
      'SEND … to/with either? DET? _',
      'be/is/are/get/gets PASTTENSE by DET? _',
      'want/need DET? _ on it',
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
      '_ BE for/who/where/in',
      '^ then? DET? _ ./$', // Refunds? Billing.
    ],
  },
  {
    // Enough for a name: it stands alone, and does not describe the next word.
    weight: 1,
    patterns: ["_ BREAK/JOIN/IF/FUNCTION/'s/BE/MODAL/VERB/PRONOUN/DET/ADVERB/DIVIDER", 'to/by DET? _'],
  },
];

/** Places that hold a topic, a literal or the agent itself. Each takes its weight away. */
export const TOPIC_CUES: { weight: number; patterns: Pattern[] }[] = [
  {
    // It is itself sent somewhere.
    weight: 5,
    patterns: [
      '_ MODAL? BE/get/gets/need/needs to? be? SEND/HANDLE with/after? to/by',
      '^/BREAK/JOIN/OPEN/about/from DET? _ MODAL? go/goes/belong/belongs/means',
      '^/BREAK/JOIN/SEND DET? _ to DET? CAPITAL',
      '^/BREAK/JOIN _ BE for DET? CAPITAL',
      'about/regarding DET? _',
      '_ HANDLE/SEND MODAL/is/are/go/goes', // its last word only looks like a verb: `blood work goes…`
      'MESSAGE related/relating/relates to DET? _',
    ],
  },
  {
    // `to` begins a verb, or the phrase is one.
    weight: 3,
    patterns: [
      'want/wants/wanting/need/needs/like/how/trying/looking/able/have/has/related/relates/due/asking/wish/going/agent/bot to _',
      'to _ to/go/goes',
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
      'when/whenever/if DET? _ sends/asks/writes/says/wants/emails',
      'create/make/build/want/need me? a/an _ that/which/who/to/for',
      '^ a/an _ that/which/with/for/BE',
      'for/in/excuse/pardon my OPEN? _',
      'as/like CAPITAL , CAPITAL? ,? or/and? _',
      'dear/regards/thanks/cheers/hi/hello ,? _',
      'i/we BE/run/manage/own DET? _',
    ],
  },
];
