"""The audio thread's time, in frames and in beats."""

from ..native import F64, I64, Field, Record, Value, select, when


class Clock(Record):
    """Beats are reckoned from the last change of tempo, so rounding never adds up."""

    frame = Field(I64)
    segment_end = Field(I64)
    rate = Field(F64)
    anchor_frame = Field(I64)
    anchor_beat = Field(F64)
    beats_per_frame = Field(F64)
    downbeat = Field(F64)  # The beat at which the transport started.

    def beat(self) -> Value:
        return self.anchor_beat + (self.frame - self.anchor_frame) * self.beats_per_frame

    def follow(self, tempo: Value) -> None:
        beats_per_frame = tempo / (self.rate * 60)
        with when(beats_per_frame != self.beats_per_frame):
            self.anchor_beat = self.beat()
            self.anchor_frame = self.frame
            self.beats_per_frame = beats_per_frame

    def frames(self, seconds: float) -> Value:
        return (self.rate * seconds).to(I64)

    def length_in_frames(self, length: Value, in_beats: Value) -> Value:
        return (select(in_beats != 0, length / self.beats_per_frame, length) + 0.5).to(I64)

    def frame_of(self, time: Value, in_beats: Value) -> Value:
        after_anchor = self.length_in_frames(time - self.anchor_beat, in_beats)
        return select(in_beats != 0, self.anchor_frame + after_anchor, time.to(I64))

    def later(self, wait: Value, in_beats: Value) -> Value:
        return wait + select(in_beats != 0, self.beat(), self.frame)

    def next_multiple(self, beats: Value) -> Value:
        """The first beat from now that is a multiple of `beats` after the downbeat."""
        half_a_frame = self.beats_per_frame * 0.5
        begun = (self.beat() - self.downbeat - half_a_frame) / beats + 1
        return self.downbeat + begun.to(I64) * beats
