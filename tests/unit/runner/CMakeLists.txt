gpufault_add_subfolders()
