def search(*args, **kwargs):
    raise NotImplementedError
