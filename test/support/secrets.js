// Secrets are made at run time, so that the repository holds nothing shaped like one.
import { createHash, generateKeyPairSync } from 'node:crypto';

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const ALPHABETS = { any: `${LETTERS}0123456789`, letters: LETTERS, hex: '0123456789abcdef', digits: '0123456789' };

export function noise(seed, length, alphabet = 'any') {
  const bytes = createHash('shake256', { outputLength: length }).update(String(seed)).digest();
  return Array.from(bytes, (byte) => ALPHABETS[alphabet][byte % ALPHABETS[alphabet].length]).join('');
}

const made = (...parts) => parts.join('');
const encoded = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
export const anthropicKey = (seed = 'a') =>
  made('sk-', 'ant-api03-', noise(seed, 40), '_', noise(`${seed}2`, 52), 'AA');
export const KEY = anthropicKey();

export const privateKey = (type = 'rsa', format = 'pkcs8') =>
  generateKeyPairSync(type, { modulusLength: 1024, namedCurve: 'P-256' }).privateKey.export({
    type: format,
    format: 'pem',
  });
export const bodyOf = (pem) => pem.trim().split('\n').slice(1, -1);

const bare = (kind, ...parts) => ({ kind, secret: made(...parts), text: made(...parts) });
const within = (kind, before, secret, after = '') => ({ kind, secret, text: before + secret + after });

/** One of each kind: the `secret`, and a `text` in which the rules know it. */
export const PLANTED = [
  bare('Anthropic key', KEY),
  bare('Anthropic key', 'sk-', 'ant-oat01-', noise(1, 95)),
  bare('OpenAI key', 'sk-', 'proj-', noise(2, 74), 'T3Blb', 'kFJ', noise(3, 74)),
  bare('API key', 'sk-', noise(4, 32, 'hex')),
  bare('GitHub token', 'gh', 'p_', noise(5, 36)),
  bare('GitHub token', 'github', '_pat_', noise(6, 22), '_', noise(7, 59)),
  bare('GitLab token', 'gl', 'pat-', noise(8, 20)),
  bare('AWS key id', 'AK', 'IA', noise(9, 16).toUpperCase()),
  within('AWS secret key', 'aws_secret_access_key = ', made(noise(10, 13), '/', noise(11, 20), '+', noise(12, 5))),
  bare('Slack token', 'xo', 'xb-', noise(13, 12, 'digits'), '-', noise(14, 13, 'digits'), '-', noise(15, 24)),
  within('Slack webhook', made('https://hooks.', 'slack.com/services/T0123ABCD/B0123ABCD/'), noise(16, 24)),
  bare('npm token', 'np', 'm_', noise(17, 36)),
  bare('Google key', 'AI', 'za', noise(18, 35)),
  bare('Google token', 'GOC', 'SPX-', noise(19, 28)),
  bare('Stripe key', 'sk', '_live_', noise(20, 24)),
  bare('PyPI token', 'pypi', '-AgE', noise(21, 80)),
  bare('JWT', encoded({ alg: 'HS256' }), '.', encoded({ sub: 'gardener' }), '.', noise(22, 43)),
  within('bearer token', 'Authorization: Bearer ', noise(23, 40)),
  within('Basic credentials', 'Authorization: Basic ', Buffer.from(`ann:${noise(24, 12)}`).toString('base64')),
  within('password in a URL', 'https://ann:', made(noise(25, 7), '!', noise(26, 6)), '@git.internal/beds.git'),
  within('password in a URL', 'postgres://app:', made(noise(27, 6), '@', noise(28, 6)), '@localhost:5432/beds'),
  within('password in a URL', 'redis://:', noise(29, 10), '@cache:6379'),
  within('password in a connection string', 'Server=db;User Id=app;Password=', noise(30, 14), ';'),
  within('token in a URL', 'https://', noise(48, 40, 'hex'), '@git.internal/beds.git'),
  within('assigned secret', 'WEATHER_API_KEY=', noise(31, 32, 'hex')),
  bare('Groq token', 'gs', 'k_', noise(32, 52)),
  bare('Hugging Face token', 'h', 'f_', noise(33, 34, 'letters')),
  bare('Linear token', 'lin', '_api_', noise(34, 40)),
  bare('Notion token', 'nt', 'n_', noise(35, 11, 'digits'), noise(36, 35)),
  bare('SendGrid token', 'S', 'G.', noise(37, 22), '.', noise(38, 43)),
  bare('Shopify token', 'shp', 'at_', noise(39, 32, 'hex')),
  bare('Grafana token', 'gl', 'sa_', noise(40, 32), '_', noise(41, 8, 'hex')),
  bare('1Password token', 'op', 's_', Buffer.from(JSON.stringify({ k: noise(42, 101) })).toString('base64')),
  bare('Vault token', 'hv', 's.', noise(43, 95)),
  bare('Vercel token', 'vc', 'p_', noise(44, 40)),
  bare('Databricks token', 'da', 'pi', noise(45, 32, 'hex')),
  bare('Docker token', 'dckr', '_pat_', noise(46, 27)),
  bare('Figma token', 'fig', 'd_', noise(47, 40)),
];
