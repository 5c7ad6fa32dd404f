// The page that every hub serves at playmesh/doctor.
import { verdictOf } from '../../doctor/findings.js';
import { describeDiagnosis, diagnose } from '../doctor-browser.js';

const find = (selector: string): HTMLElement => document.querySelector(selector)!;

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

async function copyReport(): Promise<void> {
  const report = document.querySelector('textarea')!;
  try {
    await navigator.clipboard.writeText(report.value);
    find('#copy').textContent = 'Copied';
  } catch {
    // A page on plain HTTP has no clipboard.
    report.hidden = false;
    report.select();
    find('#copy').textContent = 'Copy the text below';
  }
}

find('#copy').onclick = () => void copyReport();
find('#again').onclick = () => location.reload();

// Relative, since a proxy may have put the hub below a path.
void diagnose(new URL('..', location.href).href).then((diagnosis) => {
  const items = diagnosis.findings.map(({ status, summary, advice }) =>
    element('li', status, element('b', '', status), element('p', '', summary, element('small', '', advice ?? ''))),
  );
  find('ul').append(...items);
  find('h2').textContent = verdictOf(diagnosis);
  document.querySelector('textarea')!.value = `${describeDiagnosis(diagnosis)}\n${navigator.userAgent}`;
  find('nav').hidden = false;
});
