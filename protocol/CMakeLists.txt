gpufault_folder(protocol)
