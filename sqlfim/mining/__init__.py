"""The one miner. Nothing else in sqlfim counts supports."""
