/** The part of secretlint's rule interface that its scanners use. Its own runner is async, and titles cannot wait. */
interface Scanner {
  meta: { id: string };
  create(context: object, options: object): { file(source: { content: string }): void };
}

/** For each of the preset's rules that knows a token by its shape: the issuer, and how such a token starts. */
export const ISSUERS: Readonly<Record<string, readonly [name: string, start: string]>> = {
  github: ['GitHub', 'gh[pousr]_|github_pat_'],
  gitlab: ['GitLab', 'glpat-'],
  slack: ['Slack', 'xox[bpaor]-|xapp-'],
  npm: ['npm', 'npm_'],
  groq: ['Groq', 'gsk_'],
  huggingface: ['Hugging Face', 'hf_'],
  linear: ['Linear', 'lin_api_'],
  notion: ['Notion', 'ntn_'],
  sendgrid: ['SendGrid', 'SG\\.'],
  shopify: ['Shopify', 'shp(?:pa|ca|at|ss)_'],
  grafana: ['Grafana', 'glc_|glsa_'],
  '1password': ['1Password', 'ops_'],
  'hashicorp-vault': ['Vault', 'hv[sbr]\\.'],
  vercel: ['Vercel', 'vc[piark]_'],
  databricks: ['Databricks', 'dapi'],
  docker: ['Docker', 'dckr_pat_'],
  figma: ['Figma', 'figd_'],
};

let scanners: Scanner[] | undefined;

function judgedLength(rule: string, candidate: string): number {
  // The build keeps it in a file of its own, which most runs never load.
  scanners ??= require('@secretlint/secretlint-rule-preset-recommend').rules as Scanner[];
  let length = 0;
  const report = ({ range: [start, end] }: { range: [number, number] }) => {
    if (!start) length = end;
  };
  scanners
    .find(({ meta }) => meta.id === `@secretlint/secretlint-rule-${rule}`)
    ?.create({ report, createTranslator: () => () => '' }, {})
    .file({ content: candidate });
  return length;
}

/** Where something may have been glued to a token's end, as in `_old`. */
const JOINT = /[_.+/=-]|(?<=[A-Za-z\d]{30})[a-z](?=[a-z]{0,11}(?![A-Za-z\d]))/g;
const MOST_JOINTS = 16;

/** The length of the token that `candidate` starts with, by that rule of the preset; 0 if it is none. */
export function tokenLength(rule: string, candidate: string): number {
  let length = judgedLength(rule, candidate);
  const run = /[A-Za-z\d]{16}/.exec(candidate);
  if (!run) return length;
  const cuts = Array.from(candidate.slice(run.index).matchAll(JOINT), ({ index }) => run.index + index);
  for (const cut of cuts.slice(0, MOST_JOINTS))
    if (cut > length) length = Math.max(length, judgedLength(rule, candidate.slice(0, cut)));
  return length;
}
