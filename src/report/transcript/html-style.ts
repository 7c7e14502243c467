/** The system chooses the theme, and the switch in the corner turns it round. */
export const STYLE = `
:root {
  color-scheme: light;
  --page: light-dark(#fcfbf9, #17181b);
  --ink: light-dark(#22211f, #e4e2dd);
  --faint: light-dark(#6b6862, #9b9992);
  --rule: light-dark(#e3e0d9, #32343a);
  --well: light-dark(#f4f2ed, #1f2125);
  --prompt: light-dark(#edf2f9, #1d2633);
  --blue: light-dark(#245ea8, #85b4f2);
  --green: light-dark(#27703f, #88cc9a);
  --amber: light-dark(#9a5410, #e5ad6b);
  --red: light-dark(#b62c2c, #f28f88);
  --violet: light-dark(#7641b0, #c5a3f0);
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
}
:root:has(.theme :checked) { color-scheme: dark }
@media (prefers-color-scheme: dark) {
  :root { color-scheme: dark }
  :root:has(.theme :checked) { color-scheme: light }
}
* { box-sizing: border-box }
html { background: var(--page); color: var(--ink); font: 16px/1.6 system-ui, sans-serif }
body { max-width: 52rem; margin: 0 auto; padding: 2.5rem 1.25rem 5rem; overflow-wrap: anywhere }
body > header { border-bottom: 1px solid var(--rule); margin-bottom: 1.5rem }
body > header p { display: flex; flex-wrap: wrap; gap: 0 1.25rem; color: var(--faint); font: .78rem/1.6 var(--mono) }
h1 { font-size: 1.35rem; line-height: 1.3; margin: 0 2.5rem 0 0 }
.theme { float: right; cursor: pointer; color: var(--faint); font-size: 1.3rem; line-height: 1.4; padding: 0 .3rem }
.theme input { position: absolute; opacity: 0 }
.theme:has(:focus-visible) { outline: 2px solid var(--blue); border-radius: .3rem }

section { margin: 1rem 0; padding: .7rem 1.1rem; border-radius: .7rem }
section > header { display: flex; align-items: baseline; justify-content: space-between }
section > header a { color: var(--faint); font-size: .75rem; text-decoration: none }
h2 { margin: 0; font-size: .75rem; letter-spacing: .06em; text-transform: uppercase; color: var(--amber) }
.user { background: var(--prompt) }
.summary { border: 1px dashed var(--rule); font-size: .9rem }
.user h2, .summary h2, a { color: var(--blue) }
.typed { white-space: pre-wrap; margin: .35rem 0 }
.typed, .prose p, .prose li { unicode-bidi: plaintext }
.prose :is(p, ul, ol, pre, table, blockquote) { margin: .6rem 0 }
.prose .heading { font-weight: 650; margin-top: 1.1rem }
ul, ol { padding-left: 1.5rem }
blockquote { padding-left: 1rem; border-left: 3px solid var(--rule); color: var(--faint) }
hr { border: 0; border-top: 1px solid var(--rule) }
table { display: block; overflow-x: auto; border-collapse: collapse; font-size: .9rem; overflow-wrap: normal }
th, td { border: 1px solid var(--rule); padding: .3rem .7rem; text-align: start }
th { background: var(--well) }
img { display: block; max-width: 100%; max-height: 36rem; margin: .6rem 0; border: 1px solid var(--rule); border-radius: .4rem }
code { font: .86em var(--mono); background: var(--well); padding: .1em .3em; border-radius: .25rem }
pre { background: var(--well); border: 1px solid var(--rule); border-radius: .45rem; padding: .6rem .8rem; overflow: auto; line-height: 1.4 }
pre code { padding: 0; font-size: .8rem; overflow-wrap: normal }
.file { color: var(--faint); font-size: .85rem; margin: .4rem 0 }

summary { cursor: pointer }
.fold { font-size: .82rem; color: var(--faint) }
.fold > summary { display: flex; gap: .55rem; align-items: baseline; padding: .1rem .4rem; margin: 0 -.4rem; border-radius: .3rem; white-space: nowrap }
.fold > summary:hover { background: var(--well) }
.fold > summary::before { content: "▸" }
.fold[open] > summary::before { content: "▾" }
.fold > summary span { flex: 1; overflow: hidden; text-overflow: ellipsis; font: .76rem var(--mono) }
.fold b { font-weight: 600; overflow: hidden; text-overflow: ellipsis }
.fold i { font-style: normal; font-size: .75rem }
.call b { color: var(--ink) }
.failed :is(b, i) { color: var(--red) }
.fold > div { margin: .2rem 0 .7rem .2rem; padding-left: .9rem; border-left: 2px solid var(--rule) }
.fold pre { margin: .3rem 0; max-height: 26rem; color: var(--ink) }
dl { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 0 .8rem; align-items: baseline; margin: 0 }
dt { font: .74rem var(--mono) }
dd { margin: 0 }
.fold dd pre { margin: .1rem 0; padding: .25rem .6rem; white-space: pre-wrap }
.fold dd code { overflow-wrap: anywhere }

.mark { display: flex; align-items: center; gap: 1rem; margin: 1.8rem 0; font-size: .82rem; text-align: center; color: var(--blue) }
.mark::before, .mark::after { content: ""; flex: 1 0 1.5rem; border-top: 1px dashed }
.aside { margin: 1rem 0 1rem 1.1rem; padding-left: .9rem; border-left: 2px dashed var(--amber) }
.aside > summary { font-size: .82rem; color: var(--amber) }
.break, .hidden > summary { color: var(--red) }
.hidden { border-color: var(--red) }

.hljs-keyword, .hljs-selector-tag, .hljs-meta, .hljs-doctag { color: var(--violet) }
.hljs-string, .hljs-regexp, .hljs-addition { color: var(--green) }
.hljs-number, .hljs-literal, .hljs-built_in, .hljs-type, .hljs-variable { color: var(--amber) }
.hljs-title, .hljs-attr, .hljs-attribute, .hljs-name, .hljs-section { color: var(--blue) }
.hljs-comment, .hljs-quote { color: var(--faint); font-style: italic }
.hljs-deletion { color: var(--red) }
@media print { .theme { display: none } .fold pre { max-height: none } pre { white-space: pre-wrap } }
`;
