"""The process that confines one run with Landlock, and carries out the calls that Landlock can't judge.

It starts for every run, so it is loaded without the rest of fixhunt and imports only light modules.

One rule keeps it free of races. A run can change its memory and its descriptors after the warden has
looked at them. So a call proceeds in the kernel only if that is harmless whatever they hold by then.
Any other call the warden makes itself, with its own copy of the arguments.
"""
