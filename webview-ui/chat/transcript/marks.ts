import type { RefObject } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { Revealed } from '../model/chat-model';

/** More marks than a screen can show. */
const MAX_MARKS_IN_ROW = 1000;

/** Where `text` occurs in an element, in any letter case and across its child elements. */
function rangesOf(text: string, element: Element): Range[] {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes: { node: Node; start: number }[] = [];
  let whole = '';
  while (walker.nextNode()) {
    nodes.push({ node: walker.currentNode, start: whole.length });
    whole += walker.currentNode.nodeValue;
  }
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'giu');
  return [...whole.matchAll(pattern)].slice(0, MAX_MARKS_IN_ROW).map(({ index, 0: found }) => {
    const end = index + found.length;
    const first = nodes.findLast(({ start }) => start <= index)!;
    const last = nodes.findLast(({ start }) => start < end)!;
    const range = new Range();
    range.setStart(first.node, index - first.start);
    range.setEnd(last.node, end - last.start);
    return range;
  });
}

/** Scrolls each box around a range, from the inside out, as far as is needed to show it. */
function scrollTo(range: Range): void {
  for (let box = range.startContainer.parentElement; box && !box.matches('.transcript'); box = box.parentElement) {
    const outer = box.getBoundingClientRect();
    const inner = range.getBoundingClientRect();
    if (inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += inner.top - outer.top - outer.height / 2;
    if (inner.left < outer.left || inner.right > outer.right)
      box.scrollLeft += inner.left - outer.left - outer.width / 2;
  }
}

/** Marks the revealed text in the rows that are drawn, and scrolls to its occurrence once that has been drawn. */
export function useMarks(list: RefObject<HTMLElement | null>, revealed: Revealed | undefined): void {
  useLayoutEffect(() => {
    if (!revealed?.text) return;
    const { text, index, occurrence = 0 } = revealed;
    let arrived = false;
    function mark() {
      const rows = [...list.current!.children].map((row) => ({ row, ranges: rangesOf(text, row) }));
      const own = rows.find(({ row }) => row.getAttribute('data-index') === String(index));
      const current = own?.ranges[occurrence] ?? own?.ranges.at(-1);
      CSS.highlights.set('found', new Highlight(...rows.flatMap(({ ranges }) => ranges)));
      CSS.highlights.set('found-current', current ? new Highlight(current) : new Highlight());
      if (!current || arrived) return;
      arrived = !own?.row.querySelector('[aria-busy="true"]');
      scrollTo(current);
    }
    const changes = new MutationObserver(mark);
    changes.observe(list.current!, { childList: true, characterData: true, subtree: true });
    mark();
    return () => {
      changes.disconnect();
      CSS.highlights.clear();
    };
  }, [revealed]);
}
