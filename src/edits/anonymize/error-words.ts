import { BLOCK, listed, TOOL } from './format.ts';

/** The keys, block types and tools that an error can name. */
export const FORMAT_NAMES: ReadonlySet<string> = new Set([
  ...BLOCK.keys.keys(),
  ...(BLOCK.keys.get('type')?.words ?? []),
  ...(TOOL.words ?? []),
]);

/** The words that stay in a recorded API error. Clients know some errors by their exact wording. */
export const ERROR_WORDS: ReadonlySet<string> = new Set(
  listed(`a about accept accepted access adaptive additional after again all allowed already an and another any api appears
  are argument array as assistant at authentication available back backend bad balance base64 be because been before being
  beta between billing block blocks body bound budget but by bytes cache call calls can cannot char character characters
  choice claude code column come compact completion concurrency connection contain contains content contents context continue
  control conversation convert corresponding corrupt corrupted could count credit current custom daily data decode decrypt
  deserialize details dictionary different dimension dimensions disabled do document documents does doesn double down due
  duplicate each earlier edit either empty enabled encrypted end endpoints entity equal error esc exceed exceeded exceeding
  exceeds exist expected expired extra extraneous failed fewer field fields file files filter final first follow for
  forbidden format found from function gateway gb gif go greater has have high history hit however http id ids if image images
  immediately in included index input inputs instead internal invalid is issues it item items its jpeg json kb key large
  larger last latest least length less limit limits line list loc login long longer low malformed management many match max maximum may
  mb media message messages minute mismatch missing modal mode model models modified more most msg much multi multimodal
  multiple must name new next no non none not null number object of on once one only or original orphaned out output over
  overloaded page pages param parameter parse part parts passed password pattern payload pdf pdfs per permission permitted
  pixels please png policy precede preceding prefill prefix press previous process processed processing prompt properties
  property protected provided provider px quota range rate reached read reasoning recover redacted reduce reference refused
  remain remove removed request requested requests required resets resize response result results retry returned rewind role
  run s same schema search see sent sequence server service session should signature single size smaller source specified start
  status string support supported supports surrogate system t tag tags temperature temporarily text than that the there
  these they thinking this thought timed timeout to token tokens too tool tools total true try turn twice type types unable
  unavailable unexpected unique unknown unrecognized unsupported up upstream url usage use user using valid validation
  value values variant verified violate vision wait was webp were when which whitespace window with without you your`),
);
