/** Two rising notes, in hertz. */
const NOTES = [660, 880];
const NOTE_SECONDS = 0.18;
const VOLUME = 0.15;

/** A browser that allows no sound leaves the context suspended, and closing it drops the notes. */
export function chime(): void {
  const audio = new AudioContext();
  for (const [index, frequency] of NOTES.entries()) {
    const [start, end] = [index * NOTE_SECONDS, (index + 2) * NOTE_SECONDS];
    const [note, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(VOLUME, start).linearRampToValueAtTime(0, end);
    note.connect(volume).connect(audio.destination);
    note.start(start);
    note.stop(end);
  }
  setTimeout(() => void audio.close(), (NOTES.length + 4) * NOTE_SECONDS * 1000);
}
