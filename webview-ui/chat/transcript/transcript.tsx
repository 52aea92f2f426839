import './transcript.css';
import { useLayoutEffect, useMemo, useReducer, useRef } from 'preact/hooks';
import type { Item } from '../../../src/core/items';
import { IconButton } from '../../shared/button';
import { useChat } from '../context';
import { useMarks } from './marks';
import { Row, rowProps } from './row';
import { Tail, Welcome } from './tail';
import { Viewport } from './viewport';

/** Items paged beyond those in view while the reader scrolls. */
const PAGE_MARGIN = 30;
const LINE_PX = 20;
const LINE_CHARS = 100;

/** On the low side, so that one drawing fills the view. */
function estimateHeight(item: Item | undefined): number | undefined {
  if (item?.kind === 'thought' && item.continues) return LINE_PX / 2;
  if (item?.kind !== 'agent') return item && 1.5 * LINE_PX;
  return LINE_PX * Math.max(item.text.split('\n').length * 0.8, item.text.length / LINE_CHARS);
}

export function Transcript() {
  const chat = useChat();
  const { items } = chat;
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const viewport = useMemo(() => new Viewport((index) => estimateHeight(items.at(index))), []);
  const [, redraw] = useReducer((count: number, _: void) => count + 1, 0);
  const settle = () => viewport.settle() && redraw();
  const follow = () => {
    viewport.follow();
    redraw();
  };

  void items.revision.value;
  const revealed = chat.revealed.value;
  useMemo(() => revealed && viewport.show(revealed.index), [revealed]);
  const rows = items.rows.list();
  const { start, end, above, below } = viewport.plan(rows);
  const shown = rows.slice(start, end);

  useLayoutEffect(() => {
    viewport.attach(scroller.current!, list.current!);
    // Drawing from inside the observer would resize what it observes.
    const resizes = new ResizeObserver(() => viewport.settle() && requestAnimationFrame(() => redraw()));
    resizes.observe(scroller.current!);
    resizes.observe(content.current!);
    const onWheel = (event: WheelEvent) => event.deltaY < 0 && viewport.hold();
    scroller.current!.addEventListener('wheel', onWheel, { passive: true });
    const listeners = [chat.sent.on(follow), chat.cardOpened.on(() => viewport.hold())];
    return () => {
      resizes.disconnect();
      for (const listener of listeners) listener.dispose();
    };
  }, []);
  useLayoutEffect(() => {
    settle();
    items.need(shown, viewport.following.peek() ? 0 : PAGE_MARGIN);
  });
  useMarks(list, revealed);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Escape') chat.stop();
    if (event.key !== 'End' || event.target !== scroller.current) return;
    event.preventDefault();
    follow();
  }

  return (
    <div class="transcript">
      <div
        class="scroller"
        ref={scroller}
        role="log"
        aria-label="Transcript"
        aria-live="off"
        tabIndex={0}
        onScroll={settle}
        onKeyDown={onKeyDown}
      >
        <div class="column" ref={content}>
          <div ref={list} style={{ paddingTop: `${above}px`, paddingBottom: `${below}px` }}>
            {shown.map((index, offset) => (
              <Row key={index} {...rowProps(chat, index, rows[start + offset + 1])} />
            ))}
          </div>
          <Tail />
        </div>
        {rows.length === 0 && <Welcome />}
      </div>
      <JumpToEnd viewport={viewport} onClick={follow} />
    </div>
  );
}

function JumpToEnd({ viewport, onClick }: { viewport: Viewport; onClick: () => void }) {
  if (viewport.following.value) return null;
  return <IconButton class="jump" icon="arrow-down" label="Scroll to the End" onClick={onClick} />;
}
