interface ChatFile {
  file_uuid?: string;
  uuid?: string;
  file_kind?: string;
  preview_url?: string;
  document_asset?: { url?: string };
}

interface ChatMessage {
  files?: ChatFile[];
  files_v2?: ChatFile[];
  content?: { content?: ChatFile[] }[];
}

/** Runs in the claude.ai tab, so it may use nothing from outside its own body. It returns only counts. */
async function grabChat(relay: string) {
  const get = async (address: string | undefined) => {
    // An address from the chat is followed only within the site.
    if (!address || new URL(address, location.href).origin !== location.origin) return undefined;
    const response = await fetch(address).catch(() => undefined);
    return response?.ok ? response : undefined;
  };
  const getJson = async (address: string) => (await get(address))?.json().catch(() => undefined);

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
  let chat: { chat_messages?: ChatMessage[] } | undefined;
  for (org of new Set([lastActive, ...listed.map((entry) => entry.uuid)])) {
    if (org)
      chat = await getJson(
        `/api/organizations/${org}/chat_conversations/${id}?tree=True&rendering_mode=messages&render_all_tools=true`,
      );
    if (chat?.chat_messages) break;
  }
  const messages = chat?.chat_messages;
  if (!messages) throw new Error('cdce: none of your organizations has this chat; are you logged in?');

  const entries = new Map<string, ChatFile>();
  for (const { files, files_v2, content } of messages) {
    for (const file of [...(files ?? []), ...(files_v2 ?? [])]) entries.set(file.file_uuid ?? file.uuid ?? '', file);
    for (const item of (content ?? []).flatMap((block) => block?.content ?? []))
      if (item?.file_uuid && !entries.has(item.file_uuid)) entries.set(item.file_uuid, item);
  }
  const blobs = new Map<string, Blob>();
  for (const [uuid, file] of entries) {
    if (!/^[\w-]+$/.test(uuid)) continue;
    const originals = [
      `/api/organizations/${org}/files/${uuid}/contents`,
      file.document_asset?.url,
      file.file_kind === 'document' ? `/api/${org}/files/${uuid}/document_pdf` : undefined,
    ];
    for (const address of [...originals, file.preview_url, `/api/${org}/files/${uuid}/preview`]) {
      const blob = await (await get(address))?.blob().catch(() => undefined);
      if (!blob?.size || (file.file_kind !== 'blob' && blob.type.startsWith('text/html'))) continue;
      blobs.set(uuid, blob);
      break;
    }
  }
  const counts = { messages: messages.length, files: blobs.size, missingFiles: entries.size - blobs.size };

  const post = async (name: string, body: Blob | string) => {
    const response = await fetch(`${relay}/upload`, {
      method: 'POST',
      headers: { 'X-Filename': name },
      body,
      signal: AbortSignal.timeout(60_000),
    });
    if (!response.ok) throw new Error('the relay refused an upload');
  };
  try {
    for (const [uuid, blob] of blobs)
      await post(`files/${uuid}.${/\/(png|jpeg|gif|webp|pdf)$/.exec(blob.type)?.[1] ?? 'bin'}`, blob);
    await post('conversation.json', JSON.stringify(chat));
    return { ...counts, via: 'relay' };
  } catch {
    // One file, since browsers block a second download from the same page.
    const cdce_files: Record<string, unknown> = {};
    for (const [uuid, blob] of blobs) {
      const reader = new FileReader();
      reader.readAsDataURL(new Blob([blob]));
      await new Promise((loaded) => reader.addEventListener('loadend', loaded));
      cdce_files[uuid] = reader.result;
    }
    const link = document.createElement('a');
    link.href = URL.createObjectURL(new Blob([JSON.stringify({ ...chat, cdce_files })], { type: 'application/json' }));
    link.download = `claude-chat-${id}.json`;
    link.click();
    return { ...counts, via: 'download' };
  }
}

/** One expression, so that a console and a browser-automation tool can both evaluate it. */
export const snippetFor = (relayUrl: string) =>
  `(${grabChat})(${JSON.stringify(relayUrl)}).then((counts) => (console.log("cdce", counts), counts))`;
