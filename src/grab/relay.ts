import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { INPUT, MIB } from '../session/limits.ts';
import { Refusal } from '../session/refusal.ts';
import { codeOf, describeFailure } from '../store/failure.ts';
import { writeInside } from '../store/inside.ts';

const ALLOWED_ORIGIN = 'https://claude.ai';

export interface RelayOptions {
  dir: string;
  port: number;
  maxBytes?: number;
  onSaved(name: string, bytes: number): void;
  onRefused(reason: string): void;
}

class Rejection extends Refusal {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Browsers always say where a POST comes from. The Host check stops a page that has rebound its own name to loopback. */
function admit({ headers: { host = '', origin }, socket }: http.IncomingMessage) {
  const [, port = '80'] = /^(?:127\.0\.0\.1|localhost)(?::(\d+))?$/i.exec(host) ?? ['', ''];
  if (Number(port) !== socket.localPort) throw new Rejection(403, 'refused a request for another host');
  if (origin !== undefined && origin !== ALLOWED_ORIGIN)
    throw new Rejection(403, `refused a request from ${origin.slice(0, 100)}; only ${ALLOWED_ORIGIN} may upload`);
}

async function save(
  request: http.IncomingMessage,
  { dir, maxBytes = INPUT.uploadBytes }: RelayOptions,
): Promise<[string, number]> {
  const name = Buffer.from(String(request.headers['x-filename'] ?? ''), 'latin1').toString();
  const tooLarge = () => new Rejection(413, `refused an upload over the limit of ${maxBytes / MIB} MiB`);
  if (!name) throw new Rejection(400, 'the X-Filename header is missing');
  if (Number(request.headers['content-length']) > maxBytes) throw tooLarge();
  let bytes = 0;
  async function* body() {
    for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes > maxBytes) throw tooLarge();
      yield chunk;
    }
  }
  await writeInside(dir, name, body());
  return [name, bytes];
}

async function handle(request: http.IncomingMessage, response: http.ServerResponse, options: RelayOptions) {
  const answer = (status: number, body: object) =>
    response.writeHead(status, { 'Content-Type': 'application/json', Connection: 'close' }).end(JSON.stringify(body));
  try {
    admit(request);
    response.setHeader('Access-Control-Allow-Origin', ALLOWED_ORIGIN).setHeader('Vary', 'Origin');
    if (request.method === 'OPTIONS') {
      const allowed = {
        'Access-Control-Allow-Methods': 'POST, OPTIONS',
        'Access-Control-Allow-Headers': 'Content-Type, X-Filename',
        'Access-Control-Allow-Private-Network': 'true',
      };
      response.writeHead(204, allowed).end();
      return;
    }
    if (request.method !== 'POST' || request.url?.split('?')[0] !== '/upload')
      throw new Rejection(404, 'the relay takes only POST /upload');
    const [name, bytes] = await save(request, options);
    response.on('close', () => options.onSaved(name, bytes));
    answer(200, { ok: true, saved: name, bytes });
  } catch (error) {
    const reason = codeOf(error) === 'ECONNRESET' ? 'an upload broke off, and was discarded' : describeFailure(error);
    options.onRefused(reason);
    // The details of a failure name local paths, which are not for the page.
    answer(error instanceof Rejection ? error.status : error instanceof Refusal ? 400 : 500, {
      ok: false,
      error: error instanceof Rejection ? reason : 'not saved; see the terminal',
    });
  }
}

/** Receives files from a claude.ai tab, on loopback only. */
export async function startRelay(options: RelayOptions) {
  const { port, dir } = options;
  if (!(Number.isInteger(port) && port >= 0 && port < 65_536))
    throw new Refusal('--port must be a number from 0 to 65535');
  const pending = new Set<Promise<void>>();
  const server = http.createServer({ requestTimeout: 0 }, (request, response) => {
    const work = handle(request, response, options).finally(() => pending.delete(work));
    pending.add(work);
  });
  fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error) => {
    throw codeOf(error) === 'EADDRINUSE'
      ? new Refusal(
          `port ${port} is already in use, perhaps by another relay; stop that, or choose another with --port`,
        )
      : error;
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Uploads in flight are cut off and discarded. */
    async close() {
      server.close().closeAllConnections();
      await Promise.all(pending);
    },
  };
}
