import type { ProjectSummary } from '../../api.ts';
import { Refusal } from '../../session/refusal.ts';
import { hasWords } from '../../session/text/words.ts';
import { type Project, parseProject, summaryOf } from '../chat/project.ts';
import { type Chat, isNamedBy, projectIdOf } from '../chat/schema.ts';

/** The projects that an input has shown so far. */
export class Projects {
  /** As bytes, which weigh less than the parsed documents. */
  readonly #all = new Map<string, { summary: ProjectSummary; bytes: Buffer; place: number }>();
  /** By where they are, the projects that cannot be read. */
  readonly failures = new Map<string, string>();
  #last: { bytes: Buffer; project: Project } | undefined;

  add(value: unknown, bytes: Buffer): void {
    const summary = summaryOf(parseProject(value));
    const key = summary.id || summary.name;
    this.#all.set(key, { summary, bytes, place: this.#all.get(key)?.place ?? this.size });
  }

  get summaries(): ProjectSummary[] {
    return [...this.#all.values()].map(({ summary }) => summary).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  get size(): number {
    return this.#all.size;
  }

  /** The project that a chat says it is in, if it is among the first that were read. */
  of(chat: Chat, amongFirst = this.size): Project | undefined {
    const key = (projectIdOf(chat) ?? '').toLowerCase();
    return chat.cdce_project || (this.#all.get(key)?.place ?? 0) >= amongFirst ? undefined : this.#read(key);
  }

  /** The one project with this id, this name, or failing those these words in its name. */
  named(selector: string): Project | undefined {
    const [wanted, all] = [selector.trim().normalize().toLowerCase(), this.summaries];
    const tests = [
      ({ id }: ProjectSummary) => isNamedBy(id, wanted),
      ({ name }: ProjectSummary) => name.normalize().toLowerCase() === wanted,
      ({ id, name }: ProjectSummary) =>
        (wanted.length >= 4 && id.startsWith(wanted)) || hasWords(name.normalize(), wanted),
    ];
    const matches = tests.map((test) => all.filter(test)).find(({ length }) => length) ?? [];
    if (matches[0] && !matches[1]) return this.#read(matches[0].id || matches[0].name);
    const rows = (matches.length ? matches : all).map(({ id, name }) => `${id}  ${name}`);
    if (matches.length)
      throw new Refusal(`"${selector}" matches ${matches.length} projects; choose one by its id:`, rows);
    const unread = Array.from(this.failures, ([origin, message]) => `${origin}: ${message}`);
    throw new Refusal(
      `no project matches "${selector}"; ${all.length ? 'the input holds these:' : "the input holds none that can be read, so name the export's projects as an input too"}`,
      [...rows, ...unread],
    );
  }

  #read(key: string): Project | undefined {
    const bytes = this.#all.get(key)?.bytes;
    if (!bytes) return undefined;
    if (this.#last?.bytes !== bytes) this.#last = { bytes, project: parseProject(JSON.parse(bytes.toString())) };
    return this.#last.project;
  }
}
