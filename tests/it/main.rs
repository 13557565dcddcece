mod stability;
