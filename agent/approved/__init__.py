"""Approved answers: what each rests on, and which question is given one."""
