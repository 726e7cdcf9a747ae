include_directories(.)
gpufault_add_subfolders()
