/**
 * The classes of words that the cues are written in. They are the grammar of asking for work and of
 * handing it over. None names a department or a topic: those come from the request alone.
 */

/** Matched as written. */
export const FIXED_WORDS: Record<string, string> = {
  DET: 'the a an our my their your its his her',
  BE: "is are be was were been being am 's 're 'm",
  MODAL: "should must will would can could shall may might 'll 'd ought",
  NOT: 'not no never cannot hasnt havent wont arent didnt dont doesnt isnt cant without',
  IF: 'if when whenever where unless whether once',
  PRONOUN: `i me we us you u it they them he she him this that these those one ones who whom which what
    anything everything something anyone everyone someone anybody everybody somebody nobody whatever whoever whichever`,
  JOIN: 'and or but while whereas then so plus',
  BREAK: ', ; . ! ? ( )',
  ARROW: '-> --> => ==> → ⇒ ➜ > >>',
  DIVIDER: ': = - -- – — | \t',
  FUNCTION: `to of in on at by for from with into onto about as than over under between among via per through
    up out off back down along across around after before within like regarding concerning re / & do does did
    has have had having 've all any each every some both either neither none other others another else otherwise
    rest such same own there here how why also just only even too very really please pls plz thanks thank ok okay
    yes hi hello hey etc e.g i.e eg first next finally last now always still instead straight away directly
    immediately asap right more most much many lot lots few several well because since though although however
    depending based according accordingly nothing sorry dear sir madam regards kindly cheers im ive id thats theres two three four five six seven eight nine ten`,
};

/** Matched in the singular and the plural. */
export const NOUNS: Record<string, string> = {
  /** What a name may end in. */
  ROLE: `team department dept desk agent sub-agent subagent bot assistant specialist expert office officer staff
    crew squad unit group manager coordinator advisor adviser tutor person folk guy people queue reviewer committee`,
  /** What arrives. */
  MESSAGE: `message msg email e-mail mail ticket request question query enquiry inquiry issue problem case text
    inbox mailbox correspondence thing stuff item matter topic incoming inbound kind type`,
  /** Who wrote it, and so never a destination. */
  PARTY: 'customer client user sender author ppl caller party requester recipient myself human',
  /** Where data is kept or posted: the work of a tool. */
  PLACE: `channel sheet spreadsheet workbook tab table database db folder file drive calendar board column crm api
    webhook url website endpoint bucket repo repository app phone sms csv disk wiki web internet`,
  APP: `slack jira github gitlab trello asana notion airtable salesforce hubspot zendesk gmail outlook dropbox
    google microsoft excel sharepoint onedrive discord telegram whatsapp twilio shopify stripe quickbooks xero
    confluence pagerduty servicenow mailchimp zapier linkedin twitter postgres s3`,
  /** The headings of a form, as in `Output: a table`. */
  HEADING: `name input output goal task job purpose role tone style format rule step note example instruction
    description context tool subject body title sender condition destination keyword language length audience
 personality persona model voice requirement constraint`,
};

/** Matched in any regular inflection. */
export const INFLECTED_WORDS: Record<string, string> = {
  SEND: `go went gone send sent route forward pass hand give given gave delegate assign escalate transfer direct
    redirect refer dispatch belong land put point connect push bounce kick shoot flag leave left stay sit end head
    move divert steer triage allocate funnel chuck throw punt deliver fall default`,
  HANDLE: `handle take taken took deal dealt get got receive own cover look answer manage pick see do does done
    responsible treat review run field respond resolve reply work help specialise specialize sort want need hear`,
  ROUTING: `route router routing triage delegate dispatch dispatcher forward escalate sort split distribute
    switchboard assign redirect divide handoff sub-agent subagent department allocate choose`,
  MATCH: `contain include mention say said start begin end word phrase keyword term string prefix suffix
    match tagged marked labelled labeled`,
  /** Words of a condition that lead up to its topic. */
  FILLER: `make relate ask use let know reach charge care mean notify inform create concern involve talk write come
    report responsibility honestly obviously basically simply usually mostly mainly generally specifically`,
  /** Work on a text, and what it produces. */
  COMPOSE: `write written draft summarise summarize summary translate translation rewrite reword rephrase paraphrase
    proofread explain convert turn generate extract classify label tag rank rate score grade compare calculate
    compute count estimate analyse analyze critique edit shorten condense simplify format outline list brainstorm
    recommend suggest teach quiz plan describe define compose produce transcribe spot detect identify check fix correct pretend roleplay categorise categorize`,
  /** What a tool does, by its effect. */
  FETCH: `get retrieve fetch list find look search pull read query check download obtain collect
    gather scrape`,
  ADD: `create add make open post send sent save log upload insert write store record file book schedule notify email
    text message publish put forward append alert ping raise enter start`,
  CHANGE: 'update edit change modify set mark move rename close upsert',
  REMOVE: 'delete remove archive cancel erase purge',
  /** Verbs that ask for work without saying which. */
  LIGHT: `make made build create set want need like help do handle manage deal automate process work use get got
    give go take know think thought try keep let run improve save sort look talk discuss say said mean start figure
    decide assist support organise organize streamline optimise optimize fix care call name act hear come put see
    love wish hope suppose guess seem become grow happen understand choose pick read arrive receive`,
  /** Things that any request might speak of, and so say nothing about this one. */
  GENERIC: `business company firm work job task data information info file document time day week month year content
    insight result mistake general`,
  /** The same, and never a name: the agent itself, and praise for it. */
  EMPTY: `agent bot ai assistant chatbot tool system helper automation workflow app solution smth detail way bit idea
    life boss colleague situation place good better best great nice smart fast quick simple easy useful helpful
    professional reliable efficient productive new old usual normal basic main automated proper right wrong correct
    appropriate relevant agreed different various kind important necessary possible able sure whole`,
};
