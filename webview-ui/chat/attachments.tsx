import type { Attachment } from '../../src/core/prompt';
import { IconButton } from '../shared/button';
import { Icon } from '../shared/icon';
import { Link } from './markdown/link';
import { Output } from './tools/output';

const ICONS = { image: 'file-media', audio: 'unmute', blob: 'file-binary', link: 'file', text: 'selection' };
/** Enough of attached text for a tooltip to say what it is. */
const TOOLTIP_CHARS = 500;

const dataUrl = ({ mimeType, data }: { mimeType: string; data: string }) => `data:${mimeType};base64,${data}`;

export function Chip({ attachment, onRemove }: { attachment: Attachment; onRemove?: () => void }) {
  const { kind, name, uri } = attachment;
  return (
    <span class="chip" title={kind === 'text' ? attachment.text.slice(0, TOOLTIP_CHARS) : uri}>
      {kind === 'image' && attachment.data ? (
        <img src={dataUrl(attachment)} alt="" />
      ) : (
        <Icon name={kind === 'link' && uri.endsWith('/') ? 'folder' : ICONS[kind]} />
      )}
      <Link class="ellipsis" target={uri ?? ''}>
        {name}
      </Link>
      {onRemove && <IconButton icon="close" label={`Remove ${name}`} onClick={onRemove} />}
    </span>
  );
}

/** An image, a sound or a resource, in a reply or in a tool's output. */
export function Media({ media }: { media: Attachment }) {
  if (media.kind === 'image' && media.data) return <img class="media" src={dataUrl(media)} alt={media.name} />;
  if (media.kind === 'audio' && media.data) return <audio controls src={dataUrl(media)} aria-label={media.name} />;
  return (
    <div class="resource">
      <Chip attachment={media} />
      {media.kind === 'text' && media.text && <Output text={media.text} />}
    </div>
  );
}
