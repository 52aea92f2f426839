import type { Box } from '../../src/core/console';
import { found, pickAt, picture } from './host';

/** The IDE's window as it is now, with the selector's matches outlined. */
export function Screen() {
  if (!picture.value)
    return <p class="screen-empty muted">Waiting for a picture of the window. It must not be minimized.</p>;
  const { jpeg, width, height } = picture.value;
  const boxes = found.value && 'matches' in found.value ? found.value.matches.flatMap(({ box }) => box ?? []) : [];
  const percent = (length: number, of: number) => `${(100 * length) / of}%`;
  const place = (box: Box) => ({
    left: percent(box.x, width),
    top: percent(box.y, height),
    width: percent(box.width, width),
    height: percent(box.height, height),
  });
  function pick({ clientX, clientY, currentTarget }: MouseEvent) {
    const shown = (currentTarget as HTMLElement).getBoundingClientRect();
    void pickAt((clientX - shown.x) / shown.width, (clientY - shown.y) / shown.height);
  }
  return (
    <div class="screen">
      <img
        src={`data:image/jpeg;base64,${jpeg}`}
        alt="The IDE's window. A click picks an element."
        draggable={false}
        onClick={pick}
      />
      {boxes.map((box) => (
        <div class="outline" style={place(box)} />
      ))}
    </div>
  );
}
