"""What claims may know and learners may not. It shares no arithmetic and no mutable object with a learner."""
