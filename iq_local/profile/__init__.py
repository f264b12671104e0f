"""InterQuest's user model: what a person checks, and for which things."""
