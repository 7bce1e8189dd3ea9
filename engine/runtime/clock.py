"""The audio thread's time, in frames and in beats."""

from ..native import F64, I64, Field, Record, Value, select


class Clock(Record):
    """Beats are reckoned from the last change of tempo, so rounding never adds up."""

    frame = Field(I64)
    segment_end = Field(I64)
    rate = Field(F64)
    anchor_frame = Field(I64)
    anchor_beat = Field(F64)
    beats_per_frame = Field(F64)
    downbeat = Field(F64)  # The beat at which the song starts, after any count-in.
    downbeat_frame = Field(I64)
    starts = Field(I64)  # How many times it has.
    bar_beats = Field(F64)
    pulse_beats = Field(F64)  # The metre's own note, in quarter notes.
    bar_origin = Field(F64)  # The first bar line in this metre.
    bars_before = Field(F64)

    def beat(self) -> Value:
        return self.anchor_beat + (self.frame - self.anchor_frame) * self.beats_per_frame

    def frames(self, seconds: float) -> Value:
        return (self.rate * seconds).to(I64)

    def length_in_frames(self, length: Value, in_beats: Value) -> Value:
        return (select(in_beats != 0, length / self.beats_per_frame, length) + 0.5).to(I64)

    def frame_at(self, beat: Value) -> Value:
        after_anchor = (beat - self.anchor_beat) / self.beats_per_frame
        return self.anchor_frame + (after_anchor + select(after_anchor < 0, -0.5, 0.5)).to(I64)

    def frame_of(self, time: Value, in_beats: Value) -> Value:
        return select(in_beats != 0, self.frame_at(time), time.to(I64))

    def later(self, wait: Value, in_beats: Value) -> Value:
        return wait + select(in_beats != 0, self.beat(), self.frame)

    def next_multiple(self, beats: Value) -> Value:
        """The first beat from now that is a multiple of `beats` after a bar line."""
        half_a_frame = self.beats_per_frame * 0.5
        begun = (self.beat() - self.bar_origin - half_a_frame) / beats + 1
        return self.bar_origin + begun.to(I64) * beats
