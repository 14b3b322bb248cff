# /// script
# requires-python = ">=3.14"
# dependencies = ["jiwer==4.0.0", "soundfile==0.14.0", "torch==2.16.0", "transformers==5.27.1"]
# ///
"""Prints Whisper tiny's word error rate on each folder of recordings. Beside each WAV file is its true text."""

import sys
from pathlib import Path

import jiwer
import soundfile
from transformers import WhisperForConditionalGeneration, WhisperProcessor

MODEL = "openai/whisper-tiny"


def main(folders):
    processor, model = WhisperProcessor.from_pretrained(MODEL), WhisperForConditionalGeneration.from_pretrained(MODEL)

    def transcribe(path):
        samples, rate = soundfile.read(path)
        features = processor(samples, sampling_rate=rate, return_tensors="pt", return_attention_mask=True)
        return processor.batch_decode(model.generate(**features, language="en"), skip_special_tokens=True)[0]

    for folder in folders:
        paths = sorted(folder.glob("*.wav"))
        said = [processor.tokenizer.normalize(path.with_suffix(".txt").read_text()) for path in paths]
        heard = [processor.tokenizer.normalize(transcribe(path)) for path in paths]
        (folder / "transcripts.txt").write_text("\n".join(heard))
        errors = jiwer.process_words(said, heard)
        print(
            f"{folder.name}: word error rate {errors.wer:.0%} ({errors.substitutions} wrong, {errors.deletions} lost "
            f"and {errors.insertions} added, in {sum(len(text.split()) for text in said)} words)"
        )


if __name__ == "__main__":
    main(map(Path, sys.argv[1:]))
