import { execFile } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { binaryOf } from './install-clients.js';

const replyEvents = (model) => [
  {
    type: 'message_start',
    message: {
      id: 'msg_standin',
      type: 'message',
      role: 'assistant',
      model,
      content: [],
      usage: { input_tokens: 1, output_tokens: 1 },
    },
  },
  { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
  { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: 'Noted.' } },
  { type: 'content_block_stop', index: 0 },
  { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 1 } },
  { type: 'message_stop' },
];

/** A stand-in for the API on loopback, which keeps the messages of each request, and the environment for a client. */
export async function standIn({ home, configDir }) {
  const [requests, bodies] = [[], []];
  const server = http.createServer(async (request, response) => {
    const body = await text(request);
    if (!/^\/v1\/messages(\?|$)/.test(request.url)) return response.end('{}');
    const { model, messages } = JSON.parse(body);
    bodies.push(body);
    requests.push(messages.filter(({ role }) => role !== 'system'));
    response.setHeader('content-type', 'text/event-stream');
    response.end(
      replyEvents(model)
        .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
        .join(''),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  // Nothing is inherited, and the proxy setting keeps any other traffic on loopback too.
  const env = {
    HOME: home,
    USERPROFILE: home,
    CLAUDE_CONFIG_DIR: configDir,
    PATH: '/usr/bin:/bin',
    ANTHROPIC_API_KEY: 'none',
    ANTHROPIC_BASE_URL: url,
  };
  Object.assign(env, {
    HTTPS_PROXY: url,
    NO_PROXY: '127.0.0.1',
    DISABLE_AUTOUPDATER: '1',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  });
  return { requests, bodies, env, close: () => server.close().closeAllConnections() };
}

/** Runs a client to its end against the stand-in. Returns the messages of each request, and its whole body. */
export async function runClient(version, args, { cwd, settings, ...folders }) {
  const { requests, bodies, env, close } = await standIn(folders);
  const failure = await new Promise((done) => {
    execFile(binaryOf(version), args, { cwd, env: { ...env, ...settings }, timeout: 60_000 }, (error, stdout) =>
      done(error && `${error.message}${stdout}`),
    ).stdin.end();
  });
  close();
  if (failure) throw new Error(`client ${version}: ${failure}`);
  return { requests, bodies };
}

/** Runs `claude -r ID -p`, and returns the messages of each request. */
export const resume = async (version, { id, prompt = 'Go on.', ...options }) =>
  (await runClient(version, ['-r', id, '-p', prompt], options)).requests;
