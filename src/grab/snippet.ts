interface ChatFile {
  type?: string;
  file_uuid?: string;
  uuid?: string;
  file_name?: string;
  file_kind?: string;
  file_path?: string;
  path?: string;
  preview_url?: string;
  document_asset?: { url?: string };
}

interface ChatMessage {
  files?: ChatFile[];
  files_v2?: ChatFile[];
  content?: (ChatFile & { content?: ChatFile[]; file_deliveries?: ChatFile[] })[];
}

/** Runs in the claude.ai tab, so it may use nothing from outside its own body. It returns only counts. */
async function grabChat(relay: string) {
  const get = async (address: string | undefined, signal?: AbortSignal) => {
    // An address from the chat is followed only within the site.
    if (!address || new URL(address, location.href).origin !== location.origin) return undefined;
    const response = await fetch(address, signal ? { signal } : {}).catch(() => undefined);
    return response?.ok ? response : undefined;
  };
  const getJson = async (address: string, signal?: AbortSignal) =>
    (await get(address, signal))?.json().catch(() => undefined);
  /** For what the chat can do without. */
  const soon = () => AbortSignal.timeout(30_000);
  const listOf = <T>(value: T[] | undefined) => (Array.isArray(value) ? value.filter(Boolean) : []);
  const isId = (value: unknown): value is string => typeof value === 'string' && /^[\w-]{1,100}$/.test(value);

  const id = /\/chat\/([0-9a-f-]{36})/i.exec(location.pathname)?.[1];
  if (!id) throw new Error('cdce: open a chat first; its address looks like claude.ai/chat/ID');
  const bootstrap = await getJson('/api/bootstrap');
  const memberships: { organization?: { uuid?: string } }[] =
    bootstrap?.account?.memberships ?? bootstrap?.memberships ?? [];
  const listed: { uuid?: string }[] = memberships.length
    ? memberships.map((entry) => entry.organization ?? {})
    : ((await getJson('/api/organizations')) ?? []);
  const lastActive = /lastActiveOrg=([\w-]+)/.exec(document.cookie)?.[1];

  let org: string | undefined;
  let chat: { chat_messages?: ChatMessage[]; project_uuid?: string; project?: { uuid?: string } } | undefined;
  for (org of new Set([lastActive, ...listed.map((entry) => entry.uuid)])) {
    if (org)
      chat = await getJson(
        `/api/organizations/${org}/chat_conversations/${id}?tree=True&rendering_mode=messages&render_all_tools=true`,
      );
    if (chat?.chat_messages) break;
  }
  if (!chat?.chat_messages) throw new Error('cdce: none of your organizations has this chat; are you logged in?');
  const [api, messages] = [`/api/organizations/${org}`, listOf(chat.chat_messages)];

  async function fetchProject(address: string) {
    const project = await getJson(address, soon());
    if (!project?.uuid && project?.prompt_template === undefined) return undefined;
    const lists = { docs: await getJson(`${address}/docs`, soon()), files: await getJson(`${address}/files`, soon()) };
    const docs = [];
    for (const { uuid, file_name, filename, content } of listOf<Record<string, unknown>>(lists.docs)) {
      const response =
        typeof content === 'string' || !isId(uuid) ? undefined : await get(`${address}/docs/${uuid}/content`, soon());
      let text = content ?? (await response?.text().catch(() => undefined));
      if (response?.headers.get('content-type')?.includes('json'))
        text = await new Response(String(text)).json().then(
          (body) => (typeof body === 'string' ? body : (body?.content ?? text)),
          () => text,
        );
      docs.push({ uuid, filename: file_name ?? filename, content: typeof text === 'string' ? text : null });
    }
    const { uuid, name, description, prompt_template } = project;
    const isLost = (kind: 'docs' | 'files') =>
      !Array.isArray(lists[kind]) && (project[`${kind}_count`] ?? kind === 'docs');
    const cdce_missing = (['docs', 'files'] as const).filter(isLost);
    return { uuid, name, description, prompt_template, docs, files: listOf<ChatFile>(lists.files), cdce_missing };
  }
  const projectId = chat.project_uuid ?? chat.project?.uuid;
  const project = isId(projectId) ? await fetchProject(`${api}/projects/${projectId}`) : undefined;

  /** By the id that each file is saved under. An exact one may be anything, even a web page or empty. */
  const wanted = new Map<string, { addresses: (string | undefined)[]; isExact: boolean; path?: string }>();
  const inSandbox = (path: string) =>
    `${api}/conversations/${id}/wiggle/download-file?path=${encodeURIComponent(path.toWellFormed())}`;
  const want = (file: ChatFile, isDelivered = false) => {
    const uuid = file.file_uuid ?? file.uuid;
    if (!isId(uuid) || (wanted.has(uuid) && !isDelivered)) return;
    const mayBePdf = file.file_kind === 'document' || /\.pdf$/i.test(file.file_name ?? '');
    const originals = [
      `${api}/files/${uuid}/contents`,
      file.document_asset?.url,
      mayBePdf ? `/api/${org}/files/${uuid}/document_pdf` : undefined,
      !isDelivered && typeof file.path === 'string' ? inSandbox(file.path) : undefined,
    ];
    const isExact = isDelivered || file.file_kind === 'blob';
    const previews = isDelivered || mayBePdf ? [] : [file.preview_url, `/api/${org}/files/${uuid}/preview`];
    wanted.set(uuid, { addresses: [...originals, ...previews], isExact });
  };
  const sandbox = await getJson(`${api}/conversations/${id}/wiggle/list-files?prefix=`, soon());
  const paths = new Set(
    [
      ...listOf<string | { path?: string }>(sandbox?.files ?? sandbox),
      ...listOf<{ path?: string }>(sandbox?.files_metadata),
    ]
      .map((entry) => String(typeof entry === 'string' ? entry : entry.path))
      .filter((path) => path.startsWith('/mnt/user-data/outputs/') && !path.endsWith('/')),
  );
  for (const { files, files_v2, content } of messages) {
    for (const file of [...listOf(files_v2), ...listOf(files)]) want(file);
    for (const block of listOf(content)) {
      for (const delivery of listOf(block.file_deliveries)) {
        want(delivery, true);
        if (!(delivery.file_uuid ?? delivery.uuid) && typeof delivery.path === 'string') paths.add(delivery.path);
      }
      for (const item of [block, ...listOf(block.content)]) {
        const isResource = item.type === 'local_resource';
        if (isResource && typeof item.file_path === 'string') paths.add(item.file_path);
        else if (item.file_uuid) want(item, isResource);
      }
    }
  }
  for (const file of project?.files ?? []) want(file);
  // A path is text from the chat, so it does not name the upload.
  for (const [at, path] of [...paths].entries())
    wanted.set(`${id}-${at + 1}`, { addresses: [inSandbox(path)], isExact: true, path });

  /** Fetches the files and hands them on, one at a time, so that the tab never holds them all. */
  async function collect(save: (key: string, blob: Blob) => Promise<boolean>) {
    const outputs: [string, string | null][] = [];
    let files = 0;
    for (const [key, { addresses, isExact, path }] of wanted) {
      let isSaved = false;
      for (const address of addresses) {
        const blob = await (await get(address))?.blob().catch(() => undefined);
        if (!blob || (!isExact && (!blob.size || blob.type.startsWith('text/html')))) continue;
        isSaved = await save(key, blob);
        break;
      }
      if (isSaved) files++;
      if (path) outputs.push([path, isSaved ? key : null]);
    }
    const whole = {
      ...chat,
      cdce_outputs: outputs.length ? Object.fromEntries(outputs) : undefined,
      cdce_project: project,
    };
    return { whole, counts: { messages: messages.length, files, missingFiles: wanted.size - files } };
  }

  const post = async (name: string, body: Blob) => {
    const signal = AbortSignal.timeout(60_000 + Math.ceil(body.size / 1000));
    return (await fetch(`${relay}/upload`, { method: 'POST', headers: { 'X-Filename': name }, body, signal })).ok;
  };
  try {
    const { whole, counts } = await collect((key, blob) =>
      post(`files/${key}.${/\/(png|jpeg|gif|webp|pdf)$/.exec(blob.type)?.[1] ?? 'bin'}`, blob),
    );
    if (!(await post('conversation.json', new Blob([JSON.stringify(whole)]))))
      throw new Error('the relay refused the chat');
    return { ...counts, via: 'relay' };
  } catch {
    // One file, since browsers block a second download from the same page. It has to stay under the limit for a chat.
    const cdce_files: Record<string, unknown> = {};
    let room = 180e6 - JSON.stringify([chat, project]).length;
    const { whole, counts } = await collect(async (key, blob) => {
      if (blob.size > room) return false;
      room -= blob.size;
      const reader = new FileReader();
      reader.readAsDataURL(new Blob([blob]));
      await new Promise((loaded) => reader.addEventListener('loadend', loaded));
      cdce_files[key] = blob.size ? reader.result : '';
      return true;
    });
    const link = document.createElement('a');
    link.href = URL.createObjectURL(new Blob([JSON.stringify({ ...whole, cdce_files })], { type: 'application/json' }));
    link.download = `claude-chat-${id}.json`;
    link.click();
    return { ...counts, via: 'download' };
  }
}

/** One expression, so that a console and a browser-automation tool can both evaluate it. */
export const snippetFor = (relayUrl: string) =>
  `(${grabChat})(${JSON.stringify(relayUrl)}).then((counts) => (console.log("cdce", counts), counts))`;
