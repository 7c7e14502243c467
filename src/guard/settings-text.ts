import { asArray, asObject, isObject, type JsonObject } from '../session/json.ts';
import { Refusal } from '../session/refusal.ts';
import { append, type JsonPath, remove } from '../session/text/json-text.ts';

export const EVENTS = ['SessionStart', 'UserPromptSubmit', 'Stop'] as const;

/** The form that `hookCommand` gives, for any config folder. A user's own wrapper around the script is theirs. */
const OWN_COMMAND = /^\/bin\/sh '(?:[^']|'\\'')*cdce\/guard\/run\.sh' "\$PPID" 2>\/dev\/null \|\| true$/;
const isOwn = (hook: unknown) => OWN_COMMAND.test(String(asObject(hook)?.command));

/** The text of `settings.json`, and the edits that the guard makes to it. */
export class SettingsText {
  constructor(
    public text: string,
    readonly file: string,
  ) {
    const refusal = (problem: string) => new Refusal(`${file}: ${problem}. It was not touched; correct it first`);
    try {
      this.values;
    } catch (error) {
      throw refusal(`not valid JSON (${(error as Error).message.replace(/, (\.\.\.)?".*/s, '')})`);
    }
    if (!isObject(this.values)) throw refusal('not a JSON object');
    const { hooks = {} } = this.values;
    if (!isObject(hooks)) throw refusal('"hooks" is not an object');
    const odd = EVENTS.find((event) => event in hooks && !Array.isArray(hooks[event]));
    if (odd) throw refusal(`"hooks.${odd}" is not a list`);
  }

  get values(): JsonObject {
    return JSON.parse(this.text.trim());
  }

  get #hooks(): JsonObject {
    return asObject(this.values.hooks) ?? {};
  }

  /** Each of cdce's hooks, with the place that has to go to be rid of it. */
  get ownHooks(): { event: string; command: string; place: JsonPath }[] {
    return Object.entries(this.#hooks).flatMap(([event, groups]) =>
      asArray(groups).flatMap((group, at) => {
        const hooks = asArray(asObject(group)?.hooks);
        return hooks.flatMap((hook, index) => {
          const place = ['hooks', event, at, ...(hooks.length > 1 ? ['hooks', index] : [])];
          return isOwn(hook) ? { event, command: String(asObject(hook)?.command), place } : [];
        });
      }),
    );
  }

  /** The holders that are there and empty: `hooks` itself, or events in it. */
  get emptyHolders(): string[] {
    if (this.values.hooks && !Object.keys(this.#hooks).length) return ['hooks'];
    return EVENTS.filter((event) => event in this.#hooks && !asArray(this.#hooks[event]).length);
  }

  set(key: string, value: unknown): void {
    if (key in this.values) this.text = remove(this.text, [key]);
    this.text = append(this.text, [], value, key);
  }

  addHook(event: string, command: string): void {
    if (!this.values.hooks) this.set('hooks', {});
    if (!this.#hooks[event]) this.text = append(this.text, ['hooks'], [], event);
    this.text = append(this.text, ['hooks', event], { hooks: [{ type: 'command', command }] });
  }

  /** The holders that this empties go too, unless they are `kept`. */
  removeHooks(kept: readonly string[]): void {
    for (let [hook] = this.ownHooks; hook; [hook] = this.ownHooks) {
      this.text = remove(this.text, hook.place);
      for (const place of [['hooks', hook.event], ['hooks']]) {
        const holder = place.at(-1) as string;
        if (this.emptyHolders.includes(holder) && !kept.includes(holder)) this.text = remove(this.text, place);
      }
    }
  }
}
