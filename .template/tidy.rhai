file::delete(".template");
