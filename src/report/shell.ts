export type Shell = 'posix' | 'powershell' | 'cmd';

/** The shell that a printed command is pasted into. Only cmd sets PROMPT, and only PowerShell adds the user's own modules. */
export function currentShell({ SHELL, PROMPT, PSModulePath = '' } = process.env, platform = process.platform): Shell {
  if (platform !== 'win32' || SHELL) return 'posix';
  return PROMPT && !/\\Users\\[^;]*PowerShell\\Modules/i.test(PSModulePath) ? 'cmd' : 'powershell';
}
