import type { ChangedFile, ChangesItem } from '../../../src/core/items';
import { Button } from '../../shared/button';
import { Icon } from '../../shared/icon';
import { useChat } from '../context';
import { counted } from '../format';
import { LineCounts } from '../tools/diff-view';
import type { RowProps } from './row';

/** Listed until the card is opened. */
const FIRST_FILES = 8;

const CHANGE_ICONS = { added: 'diff-added', modified: 'diff-modified', deleted: 'diff-removed' };

function Files({ turn, files }: { turn: number; files: ChangedFile[] }) {
  const chat = useChat();
  return files.map((file) => (
    <button
      type="button"
      class="changed-file"
      title={file.path}
      disabled={!chat.host.value.editor}
      onClick={() => chat.run('review-file', `${turn}:${file.path}`)}
    >
      <Icon name={CHANGE_ICONS[file.change]} label={file.change} class={`change-${file.change}`} />
      <span class="ellipsis">{file.path}</span>
      <LineCounts {...file} />
    </button>
  ));
}

export function ChangesCard({ index, item: { turn, files, more = 0, note }, open }: RowProps<ChangesItem>) {
  const chat = useChat();
  const sorted = files.toSorted((a, b) => Number(b.reported) - Number(a.reported));
  const listed = open ? sorted : sorted.slice(0, FIRST_FILES);
  const others = listed.filter((file) => !file.reported);
  const sum = (key: 'added' | 'removed') => files.reduce((lines, file) => lines + file[key], 0);
  return (
    <div class="card changes" role="group" aria-label="Changes">
      <div class="card-head">
        <strong>{counted(files.length + more, 'file')} changed</strong>
        {!more && <LineCounts added={sum('added')} removed={sum('removed')} />}
        <span class="grow" />
        {chat.can('rewind') && (
          <Button kind="quiet" icon="discard" onClick={() => chat.run('rewind', turn)}>
            Undo
          </Button>
        )}
        {chat.host.value.editor && (
          <Button kind="quiet" icon="diff-multiple" onClick={() => chat.run('review-changes', turn)}>
            Review
          </Button>
        )}
      </div>
      <Files turn={turn} files={listed.filter((file) => file.reported)} />
      {others.length > 0 && <div class="card-note">Changed during the turn, not reported by the agent</div>}
      <Files turn={turn} files={others} />
      {listed.length < files.length ? (
        <button type="button" class="show-more" onClick={() => chat.items.toggle(index)}>
          Show {counted(files.length - listed.length, 'more file')}
        </button>
      ) : (
        more > 0 && <div class="card-note">and {counted(more, 'more file')}</div>
      )}
      {note && <div class="card-note">{note}</div>}
    </div>
  );
}
