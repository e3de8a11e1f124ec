// The classes of words that patterns are written in. None names a team or a topic: those come from the request.

/** The closed classes of English, matched as written. */
export const CLOSED_CLASSES: Record<string, string> = {
  DET: 'the a an our my their your its his her',
  EACH: 'each every all any',
  BE: "is are be was were been being am 's 're 'm",
  MODAL: "should must will would can could shall may might 'll 'd ought",
  NOT: 'not no never cannot without',
  IF: 'if when whenever where unless whether once',
  PRONOUN: `i me we us you it they them he she him this that these those one ones who whom whose which what
    anything everything something anyone everyone someone anybody everybody somebody nobody whatever whoever`,
  JOIN: 'and or but while whereas then so',
  BREAK: ', ; . ! ? ( )',
  ARROW: '-> --> => → >',
  DIVIDER: ': = - -- – — | \t',
  FUNCTION: `to of in on at by for from with into onto about as than over under between among via per through up
    out off back down after before within like regarding concerning / & do does did has have had having 've each
    every all any some both either neither none other others another else otherwise rest such same own there
    here how why also just only even too very please first next finally now always instead more most much many
    several because since though except depending based according nothing yes etc e.g i.e`,
};

/** Matched in any regular inflection. */
export const OPEN_CLASSES: Record<string, string> = {
  /** What a name may end in. */
  ROLE: 'team department desk agent sub-agent bot assistant specialist expert office staff unit group reviewer',
  /** What arrives. */
  MESSAGE:
    'message email e-mail mail ticket request question query enquiry inquiry issue case text inbox input',
  /** Who wrote it, and so never a destination. */
  PARTY: 'customer client user sender author caller people person',
  /** Where data is kept or posted: the work of a tool. */
  PLACE: `channel sheet spreadsheet database folder file drive calendar crm api webhook url website bucket
    repository repo sms csv disk wiki web internet`,
  APP: `slack jira github gitlab trello asana notion airtable salesforce hubspot zendesk gmail outlook dropbox
    google microsoft excel sharepoint discord telegram whatsapp twilio shopify stripe confluence pagerduty`,
  /** The headings of a form, as in `Output: a table`. */
  HEADING:
    'name input output goal task role tone style format rule step note example subject body sender language',
  SEND: `go send sent route forward pass hand give given delegate assign escalate transfer direct refer dispatch
    belong land put leave stay`,
  HANDLE: 'handle take taken deal dealt get receive own cover look answer manage see responsible review',
  ROUTING:
    'route router triage delegate dispatch dispatcher forward escalate sort split distribute sub-agent',
  MATCH:
    'contain include mention say start begin beginning end word phrase keyword prefix suffix match tagged',
  /** Work on a text, which a model does unaided. */
  COMPOSE: `write written draft summarise summarize translate rewrite rephrase proofread explain convert turn
    generate extract rank rate score grade compare calculate count estimate analyse analyze shorten simplify
    format outline list recommend suggest teach plan describe correct answer reply respond say thank`,
  /** What an agent does to its input on the way to any other work. */
  JUDGE:
    'classify categorise categorize decide choose pick identify determine review route sort split triage',
  /** What a tool does, by its effect. */
  FETCH: 'get retrieve fetch list find look search pull read query check download',
  ADD: `create add make open post send sent save log upload insert write store record file book schedule notify
    email text message publish put forward append alert raise`,
  CHANGE: 'update edit change modify set mark move rename close',
  REMOVE: 'delete remove archive cancel erase',
  /** These act on the world, whatever their object is. */
  ACT: `send sent forward post save log upload download fetch store book schedule notify email text publish
    alert delete archive cancel refund pay`,
  /** Verbs that ask for work without saying which. */
  LIGHT: `make made build create set want need like help handle manage deal automate process work use get got
    give take know think try keep let improve look ask come arrive receive do`,
  /** What any request might speak of, and so says nothing about this one. */
  GENERIC: `place agent bot ai assistant chatbot tool system business company job task data information thing stuff input output
    way time good better best new right correct appropriate relevant different`,
};
